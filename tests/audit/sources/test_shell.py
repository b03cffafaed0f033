import pytest

from tests.audit.sources.helpers import names, only_topic, read, strimzi, summary, values

CREATE = "kafka-topics.sh --create --topic"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f"{CREATE} a && {CREATE} 'b' > /dev/null 2>&1; {CREATE} \"c\" | tee log", ["a", "b", "c"]),
        ("$KAFKA_HOME/bin/kafka-topics.sh --topic=a --create", ["a"]),
        ("$TOOL --create --topic a", ["a"]),
        ("docker exec kafka $TOOL --create --topic a", ["a"]),
        ("other-tool --create --topic a", []),
        (f"# {CREATE} a\necho {CREATE} b\necho 'run {CREATE} c'", []),
        ("kafka-topics --describe --topic a; tar --create", []),
        (f'docker exec kafka bash -c "cd /; {CREATE} a"', ["a"]),
        (f"docker exec -i kafka bash <<EOF\n{CREATE} a\nEOF\ncat <<EOF\nit's {CREATE} b\nEOF\n{CREATE} c", ["a", "c"]),
        (f"output=$({CREATE} a)", ["a"]),
        (f'NAMES=(a "b"\n c)\nfor n in "${{NAMES[@]}}"; do {CREATE} x.$n; done', ["x.a", "x.b", "x.c"]),
        (f'NAMES="a b"\nfor n in $NAMES\ndo\n{CREATE} $n\ndone', ["a", "b"]),
        (f"for n in $(cat names); do {CREATE} $n; done", [None]),
        (f"for n in {{1..3}}; do {CREATE} t$n; done", [None]),
        (f"n=a\nwhile read n; do {CREATE} $n; done < names", [None]),
        (f"function make {{ {CREATE} $1; }}\nmake a\nmake b", ["a", "b"]),
        (f"make() {{ {CREATE} $1; make again; }}", [None]),
        (f"n=a\nif test -f x; then n=b; fi\n{CREATE} $n", [None]),
        (f"n=a\ntest -f x && n=b\n{CREATE} $n", [None]),
        (f"case $1 in\n a) {CREATE} a;;\n *) exit;;\nesac\n{CREATE} b", ["a", "b"]),
        (f"{CREATE} ${{NAME:-a}}", [None]),
        (f"{CREATE} <your-topic>", [None]),
        ('docker run -e KAFKA_CREATE_TOPICS="a:1:1,b:1:1" kafka', ["a", "b"]),
        (f"kubectl apply -f - <<EOF\n{strimzi('a')}EOF", ["a"]),
    ],
)
def test_the_topics_that_a_script_would_create(script, expected):
    declared = read({"run.sh": script})
    assert (names(declared), declared.unreadable) == (expected, [])


@pytest.mark.parametrize(
    "script",
    [
        f"{CREATE} a --partition 2",
        f'for e in a:2; do {CREATE} "${{e%%:*}}" --partitions "${{e##*:}}"; done',
        f'for e in a:2; do IFS=: read -r n p <<< "$e"; {CREATE} $n --partitions $p; done',
        f'declare -A T=(["a"]=2)\nfor n in "${{!T[@]}}"; do {CREATE} $n --partitions ${{T[$n]}}; done',
        f'make() {{ n=$1; shift; {CREATE} $n "$@"; }}; make a --partitions 2',
        f"{CREATE} a --partitions 1\nkafka-topics --alter --topic a --partitions 2",
    ],
)
def test_ways_to_give_a_count(script):
    assert [*summary(only_topic({"run.sh": script})).values()] == ["a", 2, None, {}]


def test_an_unknown_word_may_be_any_option():
    topic = only_topic({"run.sh": f"{CREATE} a --bootstrap-server $BROKER --config a=1 $MORE"})
    assert (values(topic), topic.configs_complete, topic.partitions.value) == ({"a": "1"}, False, None)
    assert only_topic({"run.sh": f"{CREATE} a --bootstrap-server $BROKER"}).configs_complete


def test_an_alter_changes_the_scripts_own_topic_and_is_otherwise_a_patch():
    alter = (
        "kafka-configs --alter --entity-type topics --entity-name a --add-config 'cleanup.policy=[compact,delete],b=2'"
    )
    changed = {"cleanup.policy": "compact,delete", "b": "2"}
    topic = only_topic({"run.sh": alter})
    assert (values(topic), topic.patch) == (changed, True)
    topic = only_topic({"run.sh": f"{CREATE} a --config b=1 --config c=3 --config d=4\n{alter} --delete-config d"})
    assert (values(topic), topic.patch) == (changed | {"c": "3"}, False)
    assert read({"run.sh": alter.replace("topics", "brokers")}).topics == []


def test_nothing_is_run(tmp_path):
    topic = only_topic({"run.sh": f"touch ran\n{CREATE} $(touch ran) --config a=`touch ran` --config b=$((1**2))"})
    assert (topic.name, values(topic)) == (None, {"a": None, "b": None})
    assert not list(tmp_path.rglob("ran"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Makefile", f"topics:\n\t@$(COMPOSE) exec kafka {CREATE} a \\\n\t  --partitions 2"),
        ("Dockerfile", f"FROM kafka\nRUN {CREATE} a --partitions 2"),
        ("run.bat", "bin\\windows\\kafka-topics.bat --create --topic a ^\n --partitions 2"),
        ("bin/setup", f"#!/bin/sh\n{CREATE} a --partitions 2"),
        (".env", "KAFKA_CREATE_TOPICS=a:2"),
        (
            "job.yaml",
            'containers:\n  - command: [kafka-topics.sh]\n    args: [--create, --topic, a, --partitions, "2"]',
        ),
        ("compose.yaml", f"services:\n  a:\n    command: \"sh -c 'for t in a; do {CREATE} $$t --partitions 2; done'\""),
        ("compose.yaml", "services:\n  a:\n    environment:\n      - KAFKA_CREATE_TOPICS=a:2"),
        ("pod.yaml", "env:\n  - name: KAFKA_CREATE_TOPICS\n    value: a:2"),
    ],
)
def test_where_commands_stand(name, text):
    assert [*summary(only_topic({name: text})).values()] == ["a", 2, None, {}]


def test_prose_is_not_a_declaration():
    assert read({"README.md": f"{CREATE} a", "notes.txt": f"Run {CREATE} a, then wait."}).files_skipped == 2


def test_folded_commands_keep_their_lines():
    declared = read(
        {
            "compose.yaml": f"""
            services:
              setup:
                command: >
                  bash -c "
                  {CREATE} a
                  --config retention.ms=1 &&
                  {CREATE} b
                  --config retention.ms=2"
            """
        }
    )
    lines = [(topic.location.line, topic.configs["retention.ms"].location.line) for topic in declared.topics]
    assert lines == [(5, 6), (7, 8)]


def test_a_list_of_topics_may_have_its_own_separator():
    environment = 'KAFKA_CREATE_TOPICS: "a:1:1:compact,delete;b:${N:-1}:1:delete --config=retention.ms=5"'
    declared = read({"compose.yaml": f'environment:\n  KAFKA_CREATE_TOPICS_SEPARATOR: ";"\n  {environment}'})
    assert [[*summary(topic).values()] for topic in declared.topics] == [
        ["a", 1, 1, {"cleanup.policy": "compact,delete"}],
        ["b", None, 1, {"cleanup.policy": "delete", "retention.ms": "5"}],
    ]
