//! The table's shape, for `serve`, which makes its own.

use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, GlobalSecondaryIndex, KeySchemaElement, KeyType, Projection, ProjectionType,
    ScalarAttributeType, TimeToLiveSpecification,
};

use crate::{StoreError, layout::INDEX, raw_items::RawItems};

/// Creates the table as `template.yaml` does, unless it exists.
pub(crate) async fn create_table(RawItems { client, table }: &RawItems) -> Result<(), StoreError> {
    let key = |partition: &str, sort: &str| {
        let element = |name: &str, kind| KeySchemaElement::builder().attribute_name(name).key_type(kind).build();
        Ok::<_, StoreError>(Some(vec![element(partition, KeyType::Hash)?, element(sort, KeyType::Range)?]))
    };
    let attributes = ["pk", "sk", "ipk", "isk"]
        .map(|name| AttributeDefinition::builder().attribute_name(name).attribute_type(ScalarAttributeType::S).build());
    let index = GlobalSecondaryIndex::builder()
        .index_name(INDEX)
        .set_key_schema(key("ipk", "isk")?)
        .projection(Projection::builder().projection_type(ProjectionType::KeysOnly).build());
    let creation = (client.create_table().table_name(table))
        .billing_mode(BillingMode::PayPerRequest)
        .set_attribute_definitions(Some(attributes.into_iter().collect::<Result<_, _>>()?))
        .set_key_schema(key("pk", "sk")?)
        .global_secondary_indexes(index.build()?);
    match creation.send().await {
        Err(error) if error.as_service_error().is_some_and(|error| error.is_resource_in_use_exception()) => {
            return Ok(());
        }
        created => created?,
    };
    let expiry = TimeToLiveSpecification::builder().attribute_name("ttl").enabled(true).build()?;
    client.update_time_to_live().table_name(table).time_to_live_specification(expiry).send().await?;
    Ok(())
}
