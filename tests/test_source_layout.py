"""No two files of a crate import each other, directly or through others."""

import graphlib
import re

import pytest

from rig.paths import ROOT

CRATES = sorted(manifest.parent for manifest in ROOT.glob("*/*/Cargo.toml") if "target" not in manifest.parts)
DEFINITION = re.compile(r"^pub(?:\(\w+\))? (?:async )?(?:struct|enum|trait|type|fn|const) (\w+)", re.MULTILINE)
OWN_IMPORT = re.compile(r"^use (?:crate|super|self)::([^;]+);", re.MULTILINE)


def imports_of(files):
    """The files that each file takes a name from. Re-exports are seen through, by finding where a name is defined."""
    homes = {}
    for path, source in files.items():
        for name in DEFINITION.findall(source):
            homes.setdefault(name, []).append(path)
    graph = {}
    for path, source in files.items():
        graph[path] = set()
        for statement in OWN_IMPORT.findall(source):
            modules = set(re.findall(r"(\w+)::", statement))
            for name in re.findall(r"\b(\w+)\b(?!::)", statement):
                found = homes.get(name, [])
                graph[path] |= {home for home in found if len(found) == 1 or home.stem in modules} - {path}
    return graph


@pytest.mark.parametrize("crate", CRATES, ids=lambda crate: crate.name)
def test_imports_have_no_cycle(crate):
    files = {path.relative_to(crate): path.read_text() for path in crate.glob("src/**/*.rs")}
    graphlib.TopologicalSorter(imports_of(files)).prepare()


def test_a_cycle_through_a_re_export_is_found():
    files = {ROOT / "a.rs": "use crate::B;\npub struct A;", ROOT / "b.rs": "use crate::{A, Other};\npub struct B;"}
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(imports_of(files)).prepare()
