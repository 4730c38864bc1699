use std::{collections::BTreeSet, process::Command};

use serde_json::Value;

/// Every workspace crate that `name` is built from.
fn built_from(packages: &[Value], name: &str) -> BTreeSet<String> {
    let package = packages.iter().find(|package| package["name"] == name).unwrap();
    let own =
        package["dependencies"].as_array().unwrap().iter().filter(|on| on["kind"].is_null() && on["path"].is_string());
    let direct = own.map(|on| on["name"].as_str().unwrap());
    direct.flat_map(|on| built_from(packages, on).into_iter().chain([on.to_owned()])).collect()
}

#[test]
fn dependencies_point_toward_the_domain() {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--format-version=1", "--offline"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let on_aws = "api aws contract domain engine marketplace sheets store";
    let may_use = [
        ("crawler-domain", ""),
        ("crawler-simulator", ""),
        ("crawler-marketplace", "domain"),
        ("crawler-contract", "domain"),
        ("crawler-store", "domain"),
        ("crawler-engine", "contract domain marketplace store"),
        ("crawler-sheets", "contract domain"),
        ("crawler-api", "contract domain engine marketplace sheets store"),
        ("crawler-aws", "contract domain engine marketplace store"),
        ("crawler-local", "contract domain engine marketplace store"),
        ("crawlctl", "api contract domain engine local marketplace sheets simulator store"),
        ("schedule-trigger", on_aws),
        ("task-worker", on_aws),
        ("outbox-relay", on_aws),
        ("admin-api", on_aws),
    ];
    for (name, allowed) in may_use {
        let allowed = allowed.split_whitespace().map(|part| format!("crawler-{part}")).collect();
        let used = built_from(metadata["packages"].as_array().unwrap(), name);
        assert!(used.is_subset(&allowed), "{name} is built from {used:?}");
    }
}

#[test]
fn crawlctl_is_built_without_the_aws_sdk_or_an_emulator() {
    let arguments = "tree --offline --package=crawlctl --edges=normal --prefix=none";
    let tree =
        String::from_utf8(Command::new(env!("CARGO")).args(arguments.split(' ')).output().unwrap().stdout).unwrap();
    let uses = |prefix| tree.lines().any(|line| line.starts_with(prefix));
    assert!(uses("rusqlite ") && !uses("aws-") && !uses("dynoxide"), "{tree}");
}
