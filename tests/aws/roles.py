"""What a deployed function's role allows. The emulator enforces no IAM."""

import fnmatch
import json

from stack import listed

from rig.template import FUNCTIONS


def statements_of(stack, function):
    iam = stack.client("iam")
    role = stack.configuration(function)["Role"].rsplit("/", 1)[1]
    inline = iam.list_role_policies(RoleName=role)["PolicyNames"]
    documents = [iam.get_role_policy(RoleName=role, PolicyName=name)["PolicyDocument"] for name in inline]
    for attached in iam.list_attached_role_policies(RoleName=role)["AttachedPolicies"]:
        version = iam.get_policy(PolicyArn=attached["PolicyArn"])["Policy"]["DefaultVersionId"]
        reply = iam.get_policy_version(PolicyArn=attached["PolicyArn"], VersionId=version)
        documents.append(reply["PolicyVersion"]["Document"])
    documents = [json.loads(document) if isinstance(document, str) else document for document in documents]
    return [statement for document in documents for statement in document["Statement"]]


def grants_of(stack, function):
    """Pairs of an action and a resource pattern."""
    grants = set()
    for statement in statements_of(stack, function):
        is_plain = statement["Effect"] == "Allow" and set(statement) == {"Effect", "Action", "Resource"}
        # The VPC policy's denial is the one statement that is not plain, and it is about no service that we call.
        assert is_plain or (statement["Effect"], statement["Action"]) == ("Deny", "ec2:*"), statement
        if is_plain:
            actions, resources = listed(statement["Action"]), listed(statement["Resource"])
            grants |= {(action, resource) for action in actions for resource in resources}
    return grants


def refused(stack, calls):
    grants = {function: grants_of(stack, function) for function in FUNCTIONS}

    def is_allowed(call):
        own = grants.get(call.function, ())
        return any(call.action == action and fnmatch.fnmatchcase(call.resource, pattern) for action, pattern in own)

    return {call for call in set(calls) if not is_allowed(call)}
