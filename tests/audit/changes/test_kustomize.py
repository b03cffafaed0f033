import socket

import pytest

from lab.programs import program
from tests.audit.changes.cases import (
    CUT,
    DAY,
    MONTH,
    PASSES,
    REDUCED,
    REMOVED,
    WEEK,
    each_of,
    holds,
    topic,
    unread,
    verdict,
)

BASE, PROD = "base/kustomization.yaml", "overlays/prod/kustomization.yaml"
ON_BASE = "resources: [../../base]\n"
FILES = {
    "base/parcels.yaml": topic(),
    "base/refunds.yaml": topic("refunds"),
    BASE: "resources:\n- parcels.yaml\n- refunds.yaml\n",
    PROD: ON_BASE + "images:\n- {name: depot, newTag: v1}\n",
    "overlays/dev/kustomization.yaml": ON_BASE,
}
OPERATION = f"- {{op: replace, path: /spec/config/retention.ms, value: {MONTH}}}"
TARGET = "patches:\n- target: {kind: KafkaTopic, name: parcels}\n"
INLINE = FILES | {PROD: f"{ON_BASE}{TARGET}  patch: |\n    {OPERATION}\n"}
IN_A_FILE = FILES | {PROD: f"{ON_BASE}{TARGET}  path: keep.yaml\n", "overlays/prod/keep.yaml": OPERATION}
HEAD = "apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata: {name: parcels}\n"
FLUX = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n  path: ./overlays/prod\n"
NESTED = {
    "k8s/kustomization.yaml": "resources: [topics, refunds.yaml]\n",
    "k8s/refunds.yaml": topic("refunds"),
    "k8s/topics/kustomization.yaml": "resources: [parcels.yaml]\n",
    "k8s/topics/parcels.yaml": topic(),
}
COMPONENT = {
    "short/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
    f"{TARGET}  patch: '{OPERATION.replace(MONTH, DAY)}'\n"
}


def merged(patch):
    return {PROD: ON_BASE + "patches:\n- path: patch.yaml\n", "overlays/prod/patch.yaml": HEAD + patch}


SHORTER, LONGER = (merged(f"spec:\n  config:\n    retention.ms: {keep}\n") for keep in (DAY, MONTH))
BUILT = {
    "a cut that stays above the base": (INLINE, {PROD: (MONTH, "864000000")}, REDUCED),
    "only the patch is named": (
        IN_A_FILE,
        {"overlays/prod/keep.yaml": (MONTH, WEEK)},
        REDUCED,
        "overlays/prod/keep.yaml",
    ),
    "a new patch cuts": (FILES, SHORTER, REDUCED),
    "a new patch raises": (FILES, LONGER, PASSES),
    "a patch is dropped": (INLINE, {PROD: ON_BASE}, REDUCED),
    "a patch deletes": (FILES, merged("$patch: delete\n"), REMOVED),
    "a component cuts": (FILES | COMPONENT, {PROD: ON_BASE + "components: [../../short]\n"}, REDUCED),
    "a cut in the base is one finding": (FILES, {"base/parcels.yaml": CUT}, REDUCED, "overlays"),
    "a file leaves resources": (FILES, {BASE: ("- parcels.yaml\n", "")}, REMOVED),
    "a folder leaves resources": (NESTED, {"k8s/kustomization.yaml": ("topics, ", "")}, REMOVED),
    "a prefix renames": (NESTED, {"k8s/topics/kustomization.yaml": ("]\n", "]\nnamePrefix: a-\n")}, REMOVED),
    "a new overlay keeps less": (FILES, {name.replace("prod", "qa"): text for name, text in SHORTER.items()}, PASSES),
    "an overlay is renamed": (INLINE, {PROD: None, "overlays/live/kustomization.yaml": INLINE[PROD]}, PASSES),
    "a new image": (FILES, {PROD: ("v1", "v2")}, PASSES),
    "a first namespace": (FILES, {PROD: ON_BASE + "namespace: a\n"}, PASSES),
    "another namespace": (
        FILES | {PROD: ON_BASE + "namespace: a\n"},
        {PROD: (": a", ": b")},
        [*REMOVED, "topic-removed refunds"],
    ),
    "Flux takes another overlay": (FILES | {"flux.yaml": FLUX}, {"flux.yaml": ("prod", "dev")}, unread("flux.yaml")),
    "a file that none lists is cut": (FILES | {BASE: "resources: [refunds.yaml]"}, {"base/parcels.yaml": CUT}, REDUCED),
    "the build breaks": (INLINE, {PROD: ("base]", "base, absent.yaml]")}, unread(PROD)),
}
UNBUILT = {
    "a patch cuts": (INLINE, {PROD: (MONTH, WEEK)}, unread(PROD)),
    "a patch's file cuts": (IN_A_FILE, {"overlays/prod/keep.yaml": (MONTH, WEEK)}, unread("overlays/prod/keep.yaml")),
    "a file leaves resources": (FILES, {BASE: ("- parcels.yaml\n", "")}, unread(BASE)),
    "a new image": (FILES, {PROD: ("v1", "v2")}, PASSES),
}


@each_of(BUILT)
def test_with_kustomize(repository, case):
    holds(repository, case)


@each_of(UNBUILT)
def test_without_kustomize(repository, only_git, case):
    holds(repository, case)


def test_kubectl_stands_in_and_the_finding_points_at_the_patch(repository, only_git):
    script = f'#!/bin/sh\ntest "$1" = kustomize && shift && exec {program("kustomize")} build "$@"\n'
    (only_git / "kubectl").write_text(script)
    (only_git / "kubectl").chmod(0o755)
    result = repository.commit(INLINE).write({PROD: (MONTH, WEEK)}).audit("--base HEAD --format json")
    assert (verdict(result), result.json["findings"][0]["location"]) == (REDUCED, {"path": PROD, "line": 5})


@pytest.mark.parametrize(
    "entry",
    [
        "resources: [../../base, URL]",
        ON_BASE + "patches:\n- path: URL",
        ON_BASE + "transformers: [URL]",
        ON_BASE + "configMapGenerator:\n- {name: a, files: [a=URL]}",
    ],
)
def test_nothing_is_fetched(repository, entry):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        files = FILES | {PROD: entry.replace("URL", f"http://127.0.0.1:{server.getsockname()[1]}/a.yaml")}
        holds(repository, (files, {"base/parcels.yaml": CUT}, REDUCED))
        with pytest.raises(BlockingIOError):
            server.accept()
