AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Crawls MUSTIT sellers within request limits and delivers product changes. See docs/deploy.md.

Metadata:
  cfn-lint:
    config:
      # It takes the blank default of SecurityGroupIds for an id, in a branch that the OwnNetwork rule keeps it out of.
      ignore_checks: [W1033]

# None is NoEcho, because `sam deploy --guided` accepts no blank answer for one. Secrets are passed by ARN.
Parameters:
  MarketplaceUrl:
    Type: String
    AllowedPattern: "https?://[^/?#\\s]+/?"
    ConstraintDescription: must be a scheme and a host, with no path
    Description: The marketplace's scheme and host. It has no default, so nothing is crawled by accident.
  WebhookUrl:
    Type: String
    Default: ""
    AllowedPattern: "(https?://\\S+)?"
    ConstraintDescription: must be blank or an http:// or https:// URL
    Description: Where signed events are posted. With neither this nor EventBusName, there is no default destination.
  EventBusName:
    Type: String
    Default: ""
    AllowedPattern: "[.\\-_A-Za-z0-9]{0,256}"
    ConstraintDescription: must be blank or a bus's name, not its ARN
    Description: An existing EventBridge bus in this account and region, instead of a webhook.
  DestinationBuses:
    Type: String
    Default: ""
    AllowedPattern: "[.\\-_A-Za-z0-9]{0,256}\\*?"
    ConstraintDescription: must be blank, a bus's name, or the start of a name followed by *
    Description: The buses that destinations added through the API may use, as a name or a pattern such as shop-*.
  AlarmEmail:
    Type: String
    Default: ""
    Description: An address to subscribe to the alarms.
  Architecture:
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
    Description: It must be the one that sam build was given.
  RulePrefix:
    Type: String
    Default: mustit-crawler-
    AllowedPattern: "[.\\-_A-Za-z0-9]{1,15}"
    ConstraintDescription: must be 1 to 15 of A-Z a-z 0-9 . _ -
    Description: The start of each seller's rule name. Give each stack its own, and never change it.

  Network:
    Type: String
    Default: private
    AllowedValues: [private, public]
    Description: For the stack's own cache. private has a VPC, a NAT gateway and one outbound address; public has none.
  RedisUrl:
    Type: String
    Default: ""
    AllowedPattern: "(rediss?://[^@\\s]+)?"
    ConstraintDescription: must be blank or a redis:// or rediss:// URL; one with a password goes in RedisUrlSecretArn
    Description: Your own Redis or Valkey. With neither this nor RedisUrlSecretArn, the stack makes one.
  RedisUrlSecretArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[^:]+:secretsmanager:\\S+)?"
    ConstraintDescription: must be blank or a secret's full ARN
    Description: A secret whose whole value is the URL of your own Redis, instead of RedisUrl.
  RedisCluster:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Whether your own Redis is in cluster mode.
  SubnetIds:
    Type: String
    Default: ""
    AllowedPattern: "(subnet-[0-9a-f]+(,subnet-[0-9a-f]+)*)?"
    Description: Comma-separated subnets that reach your own Redis and the internet. Blank means no VPC.
  SecurityGroupIds:
    Type: String
    Default: ""
    AllowedPattern: "(sg-[0-9a-f]+(,sg-[0-9a-f]+)*)?"
    Description: Comma-separated security groups for the functions in SubnetIds.
  Zones:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9-]+,[a-z0-9-]+)?"
    Description: Two comma-separated availability zones for the stack's own VPC. Blank means the region's first two.
  ExistingTable:
    Type: String
    Default: ""
    AllowedPattern: "([.\\-_A-Za-z0-9]{3,255})?"
    Description: The name of a restored or retained table to use. Blank means that the stack makes one.

  MinishopPath:
    Type: String
    Default: ""
    AllowedPattern: "(/[^/?#\\s][^?#\\s]*)?"
    Description: The mini-shop listing's path, if crawlctl probe says to set one.
  ObeyRobots:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Whether to obey the marketplace's robots.txt.
  AgentPerHour:
    Type: Number
    Default: 80
    MinValue: 1
    MaxValue: 1000000000
    Description: Requests that one of the 50 agents may send in an hour.
  AgentPerSecond:
    Type: Number
    Default: 1
    MinValue: 0.001
    MaxValue: 1000000
    Description: Requests that one agent may send in a second.
  PoolPerSecond:
    Type: Number
    Default: 2
    MinValue: 0.001
    MaxValue: 1000000
    Description: Requests that all agents together may send in a second.
  ReserveShare:
    Type: Number
    Default: 0.1
    MinValue: 0
    MaxValue: 0.5
    Description: The share of each hour's requests that routine reads leave for checks, listings and refreshes.
  RequestTimeoutSeconds:
    Type: Number
    Default: 20
    MinValue: 0.1
    MaxValue: 30
    Description: How long a marketplace request may take.
  WebhookTimeoutSeconds:
    Type: Number
    Default: 10
    MinValue: 0.1
    MaxValue: 25
    Description: How long a delivery may take.
  PauseSeconds:
    Type: Number
    Default: 60
    MinValue: 0.001
    MaxValue: 2592000
    Description: The pool's first pause after the marketplace pushes back.
  AgentRecoverySeconds:
    Type: Number
    Default: 3600
    MinValue: 0.001
    MaxValue: 2592000
    Description: How long an agent stays suspended.
  TaskBackoffSeconds:
    Type: Number
    Default: 30
    MinValue: 0.001
    MaxValue: 2592000
    Description: The wait before a task's first retry.
  DeliveryBackoffSeconds:
    Type: Number
    Default: 60
    MinValue: 0.001
    MaxValue: 2592000
    Description: The wait before a delivery's first retry.
  LeaseSeconds:
    Type: Number
    Default: 120
    MinValue: 0.5
    MaxValue: 86400
    Description: How long claimed work may stay silent before it is taken back.

  HistoryDays:
    Type: Number
    Default: 365
    MinValue: 7
    MaxValue: 3650
    Description: How long events and daily statistics are kept. A change applies to those written from then on.
  LogLevel:
    Type: String
    Default: info
    AllowedValues: [error, warn, info, debug]
    Description: At debug, the worker logs each task that ends.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    Description: How long logs are kept.
  ArchiveRetentionDays:
    Type: Number
    Default: 30
    MinValue: 1
    Description: How long raw marketplace responses are kept.
  ApiRequestsPerSecond:
    Type: Number
    Default: 20
    MinValue: 1
    Description: The admin API's steady rate and burst, above which it answers 429.

Rules:
  OneDestination:
    Assertions:
      - Assert: !Or [!Equals [!Ref WebhookUrl, ""], !Equals [!Ref EventBusName, ""]]
        AssertDescription: Set WebhookUrl or EventBusName, not both.
  OneRedis:
    Assertions:
      - Assert: !Or [!Equals [!Ref RedisUrl, ""], !Equals [!Ref RedisUrlSecretArn, ""]]
        AssertDescription: Set RedisUrl or RedisUrlSecretArn, not both.
  OwnNetwork:
    RuleCondition: !Or [!Not [!Equals [!Ref SubnetIds, ""]], !Not [!Equals [!Ref SecurityGroupIds, ""]]]
    Assertions:
      - Assert: !And [!Not [!Equals [!Ref SubnetIds, ""]], !Not [!Equals [!Ref SecurityGroupIds, ""]]]
        AssertDescription: Set SubnetIds and SecurityGroupIds together.
      - Assert: !Or [!Not [!Equals [!Ref RedisUrl, ""]], !Not [!Equals [!Ref RedisUrlSecretArn, ""]]]
        AssertDescription: With your own subnets, set RedisUrl or RedisUrlSecretArn too.
      - Assert: !Equals [!Ref Network, private]
        AssertDescription: With your own subnets, leave Network at private.

Conditions:
  HasWebhook: !Not [!Equals [!Ref WebhookUrl, ""]]
  HasBus: !Not [!Equals [!Ref EventBusName, ""]]
  HasDestination: !Or [!Condition HasWebhook, !Condition HasBus]
  HasDestinationBuses: !Not [!Equals [!Ref DestinationBuses, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasRedisSecret: !Not [!Equals [!Ref RedisUrlSecretArn, ""]]
  HasSubnets: !Not [!Equals [!Ref SubnetIds, ""]]
  HasZones: !Not [!Equals [!Ref Zones, ""]]
  MakesRedis: !And [!Equals [!Ref RedisUrl, ""], !Not [!Condition HasRedisSecret]]
  MakesVpc: !And [!Condition MakesRedis, !Equals [!Ref Network, private]]
  MakesPublicCache: !And [!Condition MakesRedis, !Equals [!Ref Network, public]]
  MakesTable: !Equals [!Ref ExistingTable, ""]
  InVpc: !Or [!Condition MakesVpc, !Condition HasSubnets]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [!Ref Architecture]
    MemorySize: 128
    Environment:
      # A blank setting counts as not set. AWS_SDK_UA_APP_ID, below, puts a function's name in its calls' user agent.
      Variables:
        CRAWLER_TABLE: !If [MakesTable, !Ref Table, !Ref ExistingTable]
        CRAWLER_QUEUE_URL: !Ref TaskQueue
        CRAWLER_BUCKET: !Ref Archive
        CRAWLER_REDIS_URL: !If
          - MakesVpc
          - !Sub rediss://${Cache.Endpoint.Address}:6379
          - !If
            - MakesPublicCache
            - !Sub rediss://${PublicCache.Endpoint.Address}:${PublicCache.Endpoint.Port}
            - !Ref RedisUrl
        CRAWLER_REDIS_IAM_CACHE: !If [MakesPublicCache, !Ref PublicCache, ""]
        CRAWLER_REDIS_URL_SECRET_ID: !Ref RedisUrlSecretArn
        CRAWLER_REDIS_CLUSTER: !If [MakesRedis, "true", !Ref RedisCluster]
        CRAWLER_MARKETPLACE_URL: !Ref MarketplaceUrl
        CRAWLER_MINISHOP_PATH: !Ref MinishopPath
        CRAWLER_OBEY_ROBOTS: !Ref ObeyRobots
        CRAWLER_AGENT_PER_HOUR: !Ref AgentPerHour
        CRAWLER_AGENT_PER_SECOND: !Ref AgentPerSecond
        CRAWLER_POOL_PER_SECOND: !Ref PoolPerSecond
        CRAWLER_RESERVE_SHARE: !Ref ReserveShare
        CRAWLER_REQUEST_TIMEOUT_SECONDS: !Ref RequestTimeoutSeconds
        CRAWLER_WEBHOOK_TIMEOUT_SECONDS: !Ref WebhookTimeoutSeconds
        CRAWLER_PAUSE_SECONDS: !Ref PauseSeconds
        CRAWLER_AGENT_RECOVERY_SECONDS: !Ref AgentRecoverySeconds
        CRAWLER_TASK_BACKOFF_SECONDS: !Ref TaskBackoffSeconds
        CRAWLER_DELIVERY_BACKOFF_SECONDS: !Ref DeliveryBackoffSeconds
        CRAWLER_LEASE_SECONDS: !Ref LeaseSeconds
        CRAWLER_HISTORY_DAYS: !Ref HistoryDays
        CRAWLER_LOG: !Ref LogLevel
        # Never set on AWS. It is for scripts/local: sam local's --env-vars sets only what is declared here.
        AWS_ENDPOINT_URL: !Ref AWS::NoValue

Resources:
  # ---- Data ----

  Table:
    Type: AWS::DynamoDB::Table
    Condition: MakesTable
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: ipk, AttributeType: S}
        - {AttributeName: isk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: work
          KeySchema:
            - {AttributeName: ipk, KeyType: HASH}
            - {AttributeName: isk, KeyType: RANGE}
          Projection: {ProjectionType: KEYS_ONLY}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  TaskQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 720 # Six times the worker's timeout.
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn, maxReceiveCount: 5}

  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  Archive:
    Type: AWS::S3::Bucket
    # CloudFormation cannot delete a bucket that holds anything. Left behind, this one empties itself.
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          - {Id: expire, Status: Enabled, ExpirationInDays: !Ref ArchiveRetentionDays}

  ArchivePolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Archive
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: "s3:*"
            Resource: [!GetAtt Archive.Arn, !Sub "${Archive.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": "false"}}

  # ---- Secrets. Editing a GenerateSecretString gives every deployed stack a new value. ----
  # ExcludeCharacters repeats the flags beside it, because the emulator reads nothing else.

  ApiKeySecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The admin API's bearer key.
      GenerateSecretString: {PasswordLength: 40, ExcludePunctuation: true}

  TokenKeySecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The AES-256 key of the stored guest tokens and of destinations' secrets and chat URLs, in hexadecimal.
      GenerateSecretString:
        PasswordLength: 64
        ExcludePunctuation: true
        ExcludeUppercase: true
        ExcludeCharacters: 'ghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ!"#$%&''()*+,-./:;<=>?@[\]^_`{|}~'
        RequireEachIncludedType: false

  WebhookSecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The webhook's signing key, in base64. A receiver puts whsec_ before it.
      # Letters and digits, in a length that four divides, are base64.
      GenerateSecretString:
        PasswordLength: 44
        ExcludePunctuation: true
        ExcludeCharacters: '!"#$%&''()*+,-./:;<=>?@[\]^_`{|}~'

  # ---- Permissions that functions share. DynamoDB authorises a transaction action by action. ----

  RecordsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:PutItem"]
            Resource: !Sub
              - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}
              - Name: !If [MakesTable, !Ref Table, !Ref ExistingTable]

  ListsAndTalliesPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:Query", "dynamodb:UpdateItem", "dynamodb:ConditionCheckItem"]
            Resource: !Sub
              - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}
              - Name: !If [MakesTable, !Ref Table, !Ref ExistingTable]
          - Effect: Allow
            Action: dynamodb:Query
            Resource: !Sub
              - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}/index/work
              - Name: !If [MakesTable, !Ref Table, !Ref ExistingTable]

  DestinationPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasDestination
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - !If
            - HasBus
            - Effect: Allow
              Action: ["events:DescribeEventBus", "events:PutEvents"]
              Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${EventBusName}
            - Effect: Allow
              Action: secretsmanager:GetSecretValue
              Resource: !Ref WebhookSecret

  DestinationBusesPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasDestinationBuses
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["events:DescribeEventBus", "events:PutEvents"]
            Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${DestinationBuses}

  RedisSecretPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasRedisSecret
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: secretsmanager:GetSecretValue
            Resource: !Ref RedisUrlSecretArn

  VpcPolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: InVpc
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # Lambda itself makes these calls with the function's role, and needs them on every resource.
          - Effect: Allow
            Action:
              - ec2:AssignPrivateIpAddresses
              - ec2:CreateNetworkInterface
              - ec2:DeleteNetworkInterface
              - ec2:DescribeNetworkInterfaces
              - ec2:DescribeSubnets
              - ec2:UnassignPrivateIpAddresses
            Resource: "*"
          # Only calls from the function's own code carry this key.
          - Effect: Deny
            Action: "ec2:*"
            Resource: "*"
            Condition: {ArnLike: {"lambda:SourceFunctionArn": !Sub "arn:${AWS::Partition}:lambda:*:*:function:*"}}

  # ---- The HTTP API. `sam local start-api` finds its route only if it comes before the first function. ----

  HttpApi:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Ref AWS::StackName
      ProtocolType: HTTP

  HttpApiIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref HttpApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${AdminApi.Arn}/invocations
      PayloadFormatVersion: "2.0"

  # The function does the routing, and checks the key.
  HttpApiRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref HttpApi
      RouteKey: $default
      Target: !Sub integrations/${HttpApiIntegration}

  HttpApiStage:
    Type: AWS::ApiGatewayV2::Stage
    DependsOn: HttpApiRoute
    Properties:
      ApiId: !Ref HttpApi
      StageName: $default # Any other name would be put before each path.
      AutoDeploy: true
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref ApiRequestsPerSecond
        ThrottlingBurstLimit: !Ref ApiRequestsPerSecond

  HttpApiPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref AdminApi
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*

  # ---- schedule-trigger ----

  # Each CodeUri is the whole workspace, so that the four functions share one build of their dependencies.
  ScheduleTrigger:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: rust-cargolambda
      BuildProperties: {Binary: schedule-trigger}
    Properties:
      Description: Starts a seller's run when its rule fires.
      CodeUri: .
      Timeout: 30
      Role: !GetAtt ScheduleTriggerRole.Arn
      LoggingConfig: {LogGroup: !Ref ScheduleTriggerLogs}
      Environment:
        Variables:
          AWS_SDK_UA_APP_ID: schedule-trigger
          # It never asks the limiter, so it needs neither the VPC nor its address.
          CRAWLER_REDIS_URL: ""
          CRAWLER_REDIS_URL_SECRET_ID: ""
          CRAWLER_REDIS_IAM_CACHE: ""

  # The relay makes the sellers' rules at run time. Without this they would fire and invoke nothing.
  SellerRulesPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ScheduleTrigger
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/${RulePrefix}*

  ScheduleTriggerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Ref RecordsPolicy
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt ScheduleTriggerLogs.Arn

  ScheduleTriggerLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}/schedule-trigger
      RetentionInDays: !Ref LogRetentionDays

  # ---- task-worker ----

  TaskWorker:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: rust-cargolambda
      BuildProperties: {Binary: task-worker}
    Properties:
      Description: Reads the marketplace. A message is one task, or a batch of up to 20.
      CodeUri: .
      Timeout: 120 # The relay releases one minute's requests at a time, which all workers share.
      Role: !GetAtt TaskWorkerRole.Arn
      LoggingConfig: {LogGroup: !Ref TaskWorkerLogs}
      VpcConfig: !If
        - MakesVpc
        - {SubnetIds: [!Ref PrivateSubnetA, !Ref PrivateSubnetB], SecurityGroupIds: [!Ref FunctionSecurityGroup]}
        - !If
          - HasSubnets
          - {SubnetIds: !Split [",", !Ref SubnetIds], SecurityGroupIds: !Split [",", !Ref SecurityGroupIds]}
          - !Ref AWS::NoValue
      Environment:
        Variables:
          AWS_SDK_UA_APP_ID: task-worker
          CRAWLER_TOKEN_KEY_SECRET_ID: !Ref TokenKeySecret
          CRAWLER_TOKEN_KEY: "" # For sam local.
      Events:
        Tasks:
          Type: SQS
          Properties:
            Queue: !GetAtt TaskQueue.Arn
            BatchSize: 4 # Messages run side by side, and each response may be 10 MB.
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 5} # Of a new account's ten, five are left for the relay and checks.

  TaskWorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Ref RecordsPolicy
        - !Ref ListsAndTalliesPolicy
        - !If [InVpc, !Ref VpcPolicy, !Ref AWS::NoValue]
        - !If [MakesPublicCache, !Ref PublicCachePolicy, !Ref AWS::NoValue]
        - !If [HasRedisSecret, !Ref RedisSecretPolicy, !Ref AWS::NoValue]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt TaskWorkerLogs.Arn
              # It may not send: Lambda stops a function that feeds its own queue.
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
                Resource: !GetAtt TaskQueue.Arn
              - Effect: Allow
                Action: s3:PutObject
                Resource: !Sub ${Archive.Arn}/*
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !Ref TokenKeySecret

  TaskWorkerLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}/task-worker
      RetentionInDays: !Ref LogRetentionDays

  # ---- outbox-relay ----

  OutboxRelay:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: rust-cargolambda
      BuildProperties: {Binary: outbox-relay}
    Properties:
      Description: Releases tasks, delivers events, changes rules and takes back expired leases.
      CodeUri: .
      Timeout: 60
      Role: !GetAtt OutboxRelayRole.Arn
      LoggingConfig: {LogGroup: !Ref OutboxRelayLogs}
      VpcConfig: !If
        - MakesVpc
        - {SubnetIds: [!Ref PrivateSubnetA, !Ref PrivateSubnetB], SecurityGroupIds: [!Ref FunctionSecurityGroup]}
        - !If
          - HasSubnets
          - {SubnetIds: !Split [",", !Ref SubnetIds], SecurityGroupIds: !Split [",", !Ref SecurityGroupIds]}
          - !Ref AWS::NoValue
      # The next tick is the retry.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}
      Environment:
        Variables:
          AWS_SDK_UA_APP_ID: outbox-relay
          CRAWLER_STACK: !Ref AWS::StackName
          CRAWLER_TOKEN_KEY_SECRET_ID: !Ref TokenKeySecret
          CRAWLER_TOKEN_KEY: "" # For sam local.
          CRAWLER_TRIGGER_ARN: !GetAtt ScheduleTrigger.Arn
          CRAWLER_RULE_PREFIX: !Ref RulePrefix
          CRAWLER_WEBHOOK_URL: !Ref WebhookUrl
          CRAWLER_WEBHOOK_SECRET_ID: !If [HasWebhook, !Ref WebhookSecret, ""]
          CRAWLER_EVENT_BUS: !Ref EventBusName
          CRAWLER_API_URL: !GetAtt HttpApi.ApiEndpoint

  RelayTick:
    Type: AWS::Events::Rule
    Properties:
      # A generated name starts with the stack's, and so could pass for a seller's rule.
      Name: !Sub ["relay-tick-${Id}", {Id: !Select [2, !Split ["/", !Ref AWS::StackId]]}]
      Description: !Sub Runs the relay of ${AWS::StackName}.
      ScheduleExpression: rate(1 minute)
      State: ENABLED
      Targets:
        - Id: outbox-relay
          Arn: !GetAtt OutboxRelay.Arn
          RetryPolicy: {MaximumEventAgeInSeconds: 60}

  RelayTickPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref OutboxRelay
      Action: lambda:InvokeFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt RelayTick.Arn

  OutboxRelayRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Ref RecordsPolicy
        - !Ref ListsAndTalliesPolicy
        - !If [InVpc, !Ref VpcPolicy, !Ref AWS::NoValue]
        - !If [MakesPublicCache, !Ref PublicCachePolicy, !Ref AWS::NoValue]
        - !If [HasRedisSecret, !Ref RedisSecretPolicy, !Ref AWS::NoValue]
        - !If [HasDestination, !Ref DestinationPolicy, !Ref AWS::NoValue]
        - !If [HasDestinationBuses, !Ref DestinationBusesPolicy, !Ref AWS::NoValue]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt OutboxRelayLogs.Arn
              - Effect: Allow
                Action: dynamodb:DeleteItem
                Resource: !Sub
                  - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}
                  - Name: !If [MakesTable, !Ref Table, !Ref ExistingTable]
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: !GetAtt TaskQueue.Arn
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !Ref TokenKeySecret
              - Effect: Allow
                Action:
                  - events:DescribeRule
                  - events:PutRule
                  - events:DeleteRule
                  - events:ListTargetsByRule
                  - events:PutTargets
                  - events:RemoveTargets
                Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/${RulePrefix}*

  OutboxRelayLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}/outbox-relay
      RetentionInDays: !Ref LogRetentionDays

  # ---- admin-api ----

  AdminApi:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: rust-cargolambda
      BuildProperties: {Binary: admin-api}
    Properties:
      Description: The admin API, its checks and the console.
      CodeUri: .
      Timeout: 29 # A check may take 25 seconds, and the gateway gives up at 30.
      MemorySize: 512 # Memory buys CPU: a check may have to make a TLS handshake first.
      Role: !GetAtt AdminApiRole.Arn
      LoggingConfig: {LogGroup: !Ref AdminApiLogs}
      VpcConfig: !If
        - MakesVpc
        - {SubnetIds: [!Ref PrivateSubnetA, !Ref PrivateSubnetB], SecurityGroupIds: [!Ref FunctionSecurityGroup]}
        - !If
          - HasSubnets
          - {SubnetIds: !Split [",", !Ref SubnetIds], SecurityGroupIds: !Split [",", !Ref SecurityGroupIds]}
          - !Ref AWS::NoValue
      Environment:
        Variables:
          AWS_SDK_UA_APP_ID: admin-api
          CRAWLER_API_KEY_SECRET_ID: !Ref ApiKeySecret
          CRAWLER_API_KEY: "" # For sam local.
          CRAWLER_TOKEN_KEY_SECRET_ID: !Ref TokenKeySecret
          CRAWLER_TOKEN_KEY: ""
          CRAWLER_TRIGGER_ARN: !GetAtt ScheduleTrigger.Arn
          CRAWLER_RULE_PREFIX: !Ref RulePrefix
          CRAWLER_WEBHOOK_URL: !Ref WebhookUrl
          CRAWLER_WEBHOOK_SECRET_ID: !If [HasWebhook, !Ref WebhookSecret, ""]
          CRAWLER_EVENT_BUS: !Ref EventBusName
          CRAWLER_API_URL: !GetAtt HttpApi.ApiEndpoint

  AdminApiRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Ref RecordsPolicy
        - !Ref ListsAndTalliesPolicy
        - !If [InVpc, !Ref VpcPolicy, !Ref AWS::NoValue]
        - !If [MakesPublicCache, !Ref PublicCachePolicy, !Ref AWS::NoValue]
        - !If [HasRedisSecret, !Ref RedisSecretPolicy, !Ref AWS::NoValue]
        - !If [HasDestination, !Ref DestinationPolicy, !Ref AWS::NoValue]
        - !If [HasDestinationBuses, !Ref DestinationBusesPolicy, !Ref AWS::NoValue]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt AdminApiLogs.Arn
              - Effect: Allow
                Action: dynamodb:DeleteItem
                Resource: !Sub
                  - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}
                  - Name: !If [MakesTable, !Ref Table, !Ref ExistingTable]
              # A check reads the marketplace, and archives what has changed as the worker does.
              - Effect: Allow
                Action: s3:PutObject
                Resource: !Sub ${Archive.Arn}/*
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: [!Ref ApiKeySecret, !Ref TokenKeySecret]

  AdminApiLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      LogGroupName: !Sub /aws/lambda/${AWS::StackName}/admin-api
      RetentionInDays: !Ref LogRetentionDays

  # ---- The cache of Network=public ----

  # Apart from Cache, and under another name: ConnectionType is fixed at creation, and CloudFormation cannot replace
  # a resource whose name stays the same.
  PublicCache:
    Type: AWS::ElastiCache::ServerlessCache
    Condition: MakesPublicCache
    Properties:
      ServerlessCacheName: !Sub ["mp-${Id}", {Id: !Select [2, !Split ["/", !Ref AWS::StackId]]}]
      Description: !Sub The request limiter of ${AWS::StackName}.
      Engine: valkey
      MajorEngineVersion: "9"
      ConnectionType: public
      UserGroupId: default.iam-user-group

  PublicCachePolicy:
    Type: AWS::IAM::ManagedPolicy
    Condition: MakesPublicCache
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: elasticache:Connect
            Resource:
              - !GetAtt PublicCache.ARN
              - !Sub arn:${AWS::Partition}:elasticache:${AWS::Region}:${AWS::AccountId}:user:default.iam-user

  # ---- The cache of Network=private, and its VPC ----

  Cache:
    Type: AWS::ElastiCache::ServerlessCache
    Condition: MakesVpc
    Properties:
      # At most 40 characters, in lower case, which a stack's name need not be.
      ServerlessCacheName: !Sub ["mc-${Id}", {Id: !Select [2, !Split ["/", !Ref AWS::StackId]]}]
      Description: !Sub The request limiter of ${AWS::StackName}.
      Engine: valkey
      MajorEngineVersion: "8"
      SubnetIds: [!Ref PrivateSubnetA, !Ref PrivateSubnetB]
      SecurityGroupIds: [!Ref CacheSecurityGroup]

  FunctionSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Condition: MakesVpc
    Properties:
      GroupDescription: Functions, with nothing in and anything out
      VpcId: !Ref Vpc

  CacheSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Condition: MakesVpc
    Properties:
      GroupDescription: The cache, open to the functions only
      VpcId: !Ref Vpc
      SecurityGroupIngress:
        # Serverless announces a replica on 6380, and a cluster client connects to every node.
        - {IpProtocol: tcp, FromPort: 6379, ToPort: 6380, SourceSecurityGroupId: !Ref FunctionSecurityGroup}

  Vpc:
    Type: AWS::EC2::VPC
    Condition: MakesVpc
    Properties:
      CidrBlock: 10.71.0.0/16
      EnableDnsSupport: true
      EnableDnsHostnames: true
      Tags: [{Key: Name, Value: !Ref AWS::StackName}]

  PublicSubnet:
    Type: AWS::EC2::Subnet
    Condition: MakesVpc
    Properties:
      VpcId: !Ref Vpc
      CidrBlock: 10.71.0.0/24
      AvailabilityZone: !Select [0, !If [HasZones, !Split [",", !Ref Zones], !GetAZs ""]]

  PublicSubnetRouting:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Condition: MakesVpc
    Properties: {SubnetId: !Ref PublicSubnet, RouteTableId: !Ref PublicRoutes}

  PrivateSubnetA:
    Type: AWS::EC2::Subnet
    Condition: MakesVpc
    Properties:
      VpcId: !Ref Vpc
      CidrBlock: 10.71.1.0/24
      AvailabilityZone: !Select [0, !If [HasZones, !Split [",", !Ref Zones], !GetAZs ""]]

  PrivateSubnetARouting:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Condition: MakesVpc
    Properties: {SubnetId: !Ref PrivateSubnetA, RouteTableId: !Ref PrivateRoutes}

  PrivateSubnetB:
    Type: AWS::EC2::Subnet
    Condition: MakesVpc
    Properties:
      VpcId: !Ref Vpc
      CidrBlock: 10.71.2.0/24
      AvailabilityZone: !Select [1, !If [HasZones, !Split [",", !Ref Zones], !GetAZs ""]]

  PrivateSubnetBRouting:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Condition: MakesVpc
    Properties: {SubnetId: !Ref PrivateSubnetB, RouteTableId: !Ref PrivateRoutes}

  InternetGateway:
    Type: AWS::EC2::InternetGateway
    Condition: MakesVpc

  InternetGatewayAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Condition: MakesVpc
    Properties: {VpcId: !Ref Vpc, InternetGatewayId: !Ref InternetGateway}

  NatAddress:
    Type: AWS::EC2::EIP
    Condition: MakesVpc
    DependsOn: InternetGatewayAttachment
    Properties: {Domain: vpc}

  # One, since it is most of the bill. While its zone is down the backlog waits.
  NatGateway:
    Type: AWS::EC2::NatGateway
    Condition: MakesVpc
    Properties: {AllocationId: !GetAtt NatAddress.AllocationId, SubnetId: !Ref PublicSubnet}

  PublicRoutes:
    Type: AWS::EC2::RouteTable
    Condition: MakesVpc
    Properties: {VpcId: !Ref Vpc}

  PublicRouteOut:
    Type: AWS::EC2::Route
    Condition: MakesVpc
    DependsOn: InternetGatewayAttachment
    Properties: {RouteTableId: !Ref PublicRoutes, DestinationCidrBlock: 0.0.0.0/0, GatewayId: !Ref InternetGateway}

  PrivateRoutes:
    Type: AWS::EC2::RouteTable
    Condition: MakesVpc
    Properties: {VpcId: !Ref Vpc}

  PrivateRouteOut:
    Type: AWS::EC2::Route
    Condition: MakesVpc
    Properties: {RouteTableId: !Ref PrivateRoutes, DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: !Ref NatGateway}

  # Gateway endpoints cost nothing, and keep most of the bytes off the NAT gateway.
  DynamoDbEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Condition: MakesVpc
    Properties:
      VpcId: !Ref Vpc
      VpcEndpointType: Gateway
      ServiceName: !Sub com.amazonaws.${AWS::Region}.dynamodb
      RouteTableIds: [!Ref PrivateRoutes]

  S3Endpoint:
    Type: AWS::EC2::VPCEndpoint
    Condition: MakesVpc
    Properties:
      VpcId: !Ref Vpc
      VpcEndpointType: Gateway
      ServiceName: !Sub com.amazonaws.${AWS::Region}.s3
      RouteTableIds: [!Ref PrivateRoutes]

  # ---- Alarms and the dashboard. The relay prints the MustitCrawler metrics once a minute. ----

  # Not encrypted: CloudWatch cannot publish to a topic under the AWS-managed key.
  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmTopicPolicy:
    Type: AWS::SNS::TopicPolicy
    Properties:
      Topics: [!Ref AlarmTopic]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: cloudwatch.amazonaws.com}
            Action: sns:Publish
            Resource: !Ref AlarmTopic
            Condition:
              ArnLike: {"aws:SourceArn": !Sub "arn:${AWS::Partition}:cloudwatch:${AWS::Region}:${AWS::AccountId}:alarm:*"}

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A message failed five times. The worker's log says why.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetterQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  LongPauseAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The marketplace has kept the pool paused for 15 minutes or more. Run crawlctl status.
      Namespace: MustitCrawler
      MetricName: LongPause
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

  FailedRunsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A seller's last run failed. Run crawlctl status.
      Namespace: MustitCrawler
      MetricName: FailedRuns
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

  StaleSellersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A seller's listing has not been read in full for two intervals. Run crawlctl status.
      Namespace: MustitCrawler
      MetricName: StaleSellers
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

  HeldRemovalsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Many products went missing at once, and their removal awaits a person. Run crawlctl status.
      Namespace: MustitCrawler
      MetricName: HeldRemovals
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

  HeldPricesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Many prices fell steeply at once, and they await a person. Run crawlctl status.
      Namespace: MustitCrawler
      MetricName: HeldPrices
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

  FailingDeliveriesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Events are not reaching the destination. Run crawlctl status.
      Namespace: MustitCrawler
      MetricName: FailingDeliveries
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 3
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

  OtherProblemsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Redis is unreachable, a schedule failed or the like. Run crawlctl status.
      Namespace: MustitCrawler
      MetricName: OtherProblems
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

  RelayErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A step of the relay keeps failing. The relay's log says why.
      Namespace: MustitCrawler
      MetricName: RelayErrors
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 3
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: ignore
      AlarmActions: [!Ref AlarmTopic]

  SilentRelayAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The relay has stopped, so nothing is crawled or delivered. See its log and its rule.
      Namespace: MustitCrawler
      MetricName: RelayTicks
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref AlarmTopic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Problems", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
            ["MustitCrawler", "LongPause", "Stack", "${AWS::StackName}"],
            ["MustitCrawler", "FailedRuns", "Stack", "${AWS::StackName}"],
            ["MustitCrawler", "StaleSellers", "Stack", "${AWS::StackName}"],
            ["MustitCrawler", "HeldRemovals", "Stack", "${AWS::StackName}"],
            ["MustitCrawler", "HeldPrices", "Stack", "${AWS::StackName}"],
            ["MustitCrawler", "FailingDeliveries", "Stack", "${AWS::StackName}"],
            ["MustitCrawler", "OtherProblems", "Stack", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Requests and budget, an hour", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
            ["MustitCrawler", "RequestsLastHour", "Stack", "${AWS::StackName}"],
            ["MustitCrawler", "HourlyBudget", "Stack", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Backlog", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
            ["MustitCrawler", "BacklogTasks", "Stack", "${AWS::StackName}"],
            ["MustitCrawler", "OpenRuns", "Stack", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Undelivered events", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
            ["MustitCrawler", "WaitingEvents", "Stack", "${AWS::StackName}"],
            ["MustitCrawler", "FailedEvents", "Stack", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Relay", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
            ["MustitCrawler", "RelayTicks", "Stack", "${AWS::StackName}"],
            ["MustitCrawler", "RelayErrors", "Stack", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Queues", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${TaskQueue.QueueName}"],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${DeadLetterQueue.QueueName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Function errors", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
            ["AWS/Lambda", "Errors", "FunctionName", "${ScheduleTrigger}"],
            ["AWS/Lambda", "Errors", "FunctionName", "${TaskWorker}"],
            ["AWS/Lambda", "Errors", "FunctionName", "${OutboxRelay}"],
            ["AWS/Lambda", "Errors", "FunctionName", "${AdminApi}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Function throttles", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
            ["AWS/Lambda", "Throttles", "FunctionName", "${ScheduleTrigger}"],
            ["AWS/Lambda", "Throttles", "FunctionName", "${TaskWorker}"],
            ["AWS/Lambda", "Throttles", "FunctionName", "${OutboxRelay}"],
            ["AWS/Lambda", "Throttles", "FunctionName", "${AdminApi}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Function duration", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
            ["AWS/Lambda", "Duration", "FunctionName", "${ScheduleTrigger}"],
            ["AWS/Lambda", "Duration", "FunctionName", "${TaskWorker}"],
            ["AWS/Lambda", "Duration", "FunctionName", "${OutboxRelay}"],
            ["AWS/Lambda", "Duration", "FunctionName", "${AdminApi}"]]}}
        ]}

Outputs:
  ApiUrl:
    Description: The console, and CRAWLER_API_URL for crawlctl.
    Value: !GetAtt HttpApi.ApiEndpoint
  ApiKeySecretArn:
    Description: The secret that holds CRAWLER_API_KEY.
    Value: !Ref ApiKeySecret
  WebhookSecretArn:
    Description: The secret that holds the webhook's signing key, less its whsec_ prefix.
    Value: !Ref WebhookSecret
  TableName:
    Value: !If [MakesTable, !Ref Table, !Ref ExistingTable]
  BucketName:
    Value: !Ref Archive
  QueueUrl:
    Value: !Ref TaskQueue
  DeadLetterQueueUrl:
    Value: !Ref DeadLetterQueue
  TriggerArn:
    Description: The target of the sellers' rules, by which they are found for removal.
    Value: !GetAtt ScheduleTrigger.Arn
  AlarmTopicArn:
    Value: !Ref AlarmTopic
  DashboardName:
    Value: !Ref Dashboard
  OutboundAddress:
    Condition: MakesVpc
    Description: The address that the marketplace and the webhook see.
    Value: !Ref NatAddress
