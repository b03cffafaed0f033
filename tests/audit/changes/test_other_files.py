from tests.audit.changes.cases import (
    CUT,
    DAY,
    MONTH,
    OTHER,
    PASSES,
    RAISE,
    REDUCED,
    REMOVED,
    WEEK,
    each_of,
    holds,
    topic,
    unread,
)

CREATE = f"kafka-topics.sh --create --if-not-exists --topic parcels \\\n  --partitions 6 --config retention.ms={WEEK}\n"
ALTER = "kafka-configs.sh --alter --entity-type topics --entity-name parcels --add-config retention.ms="
DELETE = "kafka-topics.sh --bootstrap-server $BROKERS --delete --topic parcels\n"
SCRIPT = {"create.sh": CREATE}
BATCH = f"for %%t in (parcels refunds) do kafka-configs.bat --alter --topic %%t --add-config retention.ms={WEEK}\n"
JOB = f"services:\n  init:\n    image: kafka:1\n    command: {ALTER}${{KEEP}}\n  web:\n    image: web:1\n"
ROLE = {
    "roles/q/defaults/main.yml": f"port: 1\nqueues:\n  - {{name: parcels, keep: {WEEK}}}\n",
    "roles/q/tasks/main.yml": "- name: Apply\n  command: >-\n    kafka-configs.sh --alter --topic {{ item.name }}\n"
    '    --add-config retention.ms={{ item.keep }}\n  loop: "{{ queues }}"\n- name: Wait\n  pause: {seconds: 5}\n',
}
DEFAULTS, TASKS = ROLE
PLAY = "- tasks:\n  - kafka_topic:\n      name: parcels\n      state: present\n"
PLAY += f"      options:\n        retention.ms: {WEEK}\n"
BEAN = (
    f"import a.B;\nclass Topics {{\n  static final long KEEP = {WEEK}L;\n  NewTopic parcels() {{\n"
    '    return TopicBuilder.name("parcels")\n      .config("retention.ms", "" + KEEP)\n      .build();\n  }\n'
    "  int port() {\n    return 80;\n  }\n}\n"
)
SPRING = "spring.cloud.stream:\n  bindings.out.destination: parcels\n  kafka:\n    binder.autoAlterTopics: false\n"
SPRING += f"    bindings.out.producer.topic.properties:\n      retention.ms: {WEEK}\n"
OWN = "image: a\nkafka:\n  topics:\n    - name: parcels\n      owner: depot\n      partitions: 6\n      days: 7\n"
NAIS = topic(keep="{{ keep-ms }}")
ARGO = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  sources:\n  - helm:\n      valuesObject:\n"
ARGO += f"        provisioning:\n          topics:\n          - {{name: parcels, config: {{retention.ms: {WEEK}}}}}\n"
FLUX = (
    "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n  interval: 5m\n  patches:\n  - patch: |\n"
)
FLUX += f"      - op: replace\n        path: /spec/config/retention.ms\n        value: {WEEK}\n"

COMMANDS = {
    "a new alter": (SCRIPT, {"2.sh": ALTER + DAY}, REDUCED),
    "an alter in the same script": (SCRIPT, {"create.sh": CREATE + ALTER + DAY}, REDUCED),
    "an alter that raises": (SCRIPT, {"2.sh": ALTER + MONTH}, PASSES),
    "an alter below the last one": (SCRIPT | {"2.sh": ALTER + MONTH}, {"3.sh": ALTER + WEEK}, REDUCED),
    "an alter of an operator's topic": ({"t.yaml": topic()}, {"2.sh": ALTER + DAY}, REDUCED),
    "an alter of an undeclared topic": (OTHER, {"2.sh": ALTER + MONTH}, unread("2.sh")),
    "a purge": (SCRIPT, {"2.sh": f"{ALTER}1000\nsleep 60\n{ALTER}{WEEK}\n"}, REDUCED),
    "a purge where it is created": (SCRIPT, {"create.sh": f"{CREATE}{ALTER}1000\n{ALTER}{WEEK}\n"}, REDUCED),
    "an argument to a line": (SCRIPT, {"job.yaml": "args:\n- " + "\n- ".join((ALTER + DAY).split()[1:])}, REDUCED),
    "an edited alter": ({"2.sh": ALTER + WEEK}, {"2.sh": CUT}, REDUCED),
    "an alter of a new topic": (OTHER, SCRIPT | {"2.sh": ALTER + DAY}, PASSES),
    "an alter to a variable": (SCRIPT, {"2.sh": ALTER + "$KEEP"}, unread("2.sh")),
    "a deleted setting": (
        {"create.sh": CREATE.replace(*RAISE)},
        {"2.sh": "kafka-configs --alter --topic parcels --delete-config retention.ms"},
        REDUCED,
    ),
    "a new delete": (SCRIPT, {"2.sh": DELETE}, REMOVED),
    "a delete in a Makefile": (SCRIPT, {"Makefile": f"drop:\n\tdocker exec kafka {DELETE}"}, REMOVED),
    "a delete of a variable": (SCRIPT, {"2.sh": DELETE.replace("parcels", '"$1"')}, unread("2.sh")),
    "an old delete": (SCRIPT | {"2.sh": DELETE}, {"2.sh": "set -e\n" + DELETE}, PASSES),
    "a delete in a comment": (SCRIPT, {"2.sh": f"# {DELETE}echo {DELETE}"}, PASSES),
    "deleted records": (SCRIPT, {"2.sh": "kafka-delete-records.sh --offset-json-file a.json"}, unread("2.sh")),
    "a create is cut": (SCRIPT, {"create.sh": CUT}, PASSES),
    "a create is dropped": (SCRIPT | OTHER, {"create.sh": None}, PASSES),
    "rpk alters": (SCRIPT, {"2.sh": f"rpk topic alter-config parcels --set retention.ms={DAY}"}, REDUCED),
    "rpk deletes": (SCRIPT, {"2.sh": "rpk -X brokers=a topic delete parcels --user me"}, REMOVED),
    "confluent updates": (
        SCRIPT,
        {"2.sh": f"confluent kafka topic update parcels --config retention.ms={DAY}"},
        REDUCED,
    ),
    "confluent deletes": (SCRIPT, {"2.sh": "confluent kafka topic delete --force parcels"}, REMOVED),
    "a loop in a batch file": ({"a.bat": BATCH}, {"a.bat": CUT}, [*REDUCED, "retention-reduced refunds"]),
    "a command after it": (SCRIPT, {"a.bat": f"for %%t in (a b) do (\n  echo %%t\n)\ncall {DELETE}"}, REMOVED),
    "a batch file's variable": (SCRIPT, {"a.cmd": f'@SET "Keep={DAY}"\nif exist a {ALTER}%KEEP%\n'}, REDUCED),
    "one that a jump may skip": (SCRIPT, {"a.cmd": f"goto a\nset K={MONTH}\n:a\n{ALTER}%K%\n"}, unread("a.cmd")),
    "a loop over a file": (
        SCRIPT,
        {"a.bat": "for /f %%t in (a) do " + DELETE.replace("parcels", "%%t")},
        unread("a.bat"),
    ),
    "a batch file's comments": (SCRIPT, {"a.bat": f":: {DELETE}@REM {DELETE}"}, PASSES),
    "kubectl deletes": (SCRIPT, {"2.sh": "kubectl -n a delete kafkatopic parcels"}, unread("2.sh")),
    "a vendor's tool deletes": (SCRIPT, {"2.sh": "aws kafka delete-topic --topic-name parcels"}, unread("2.sh")),
    "a REST call deletes": (SCRIPT, {"2.sh": "curl -X DELETE $URL/v3/clusters/a/topics/parcels"}, unread("2.sh")),
    "another product's topic": (SCRIPT, {"2.sh": "gcloud pubsub topics delete parcels"}, PASSES),
    "a pause beside an unknown alter": (SCRIPT | {"2.sh": f"{ALTER}$KEEP\nsleep 5\n"}, {"2.sh": ("5", "9")}, PASSES),
    "a job's environment": ({"compose.yaml": JOB, ".env": f"KEEP={WEEK}\n"}, {".env": CUT}, unread(".env")),
    "another service": ({"compose.yaml": JOB}, {"compose.yaml": ("web:1", "web:2")}, PASSES),
    "a list that a script reads": (
        {"a.sh": f"while read name keep; do\n  {ALTER}$keep\ndone < list.txt\n", "list.txt": f"parcels {WEEK}\n"},
        {"list.txt": CUT},
        unread("list.txt"),
    ),
}
OTHERS = {
    "a role's defaults": (ROLE, {DEFAULTS: CUT}, unread(DEFAULTS)),
    "an inventory overrides them": (ROLE, {"group_vars/all": "queues: []\n"}, unread("group_vars/all")),
    "another default": (ROLE, {DEFAULTS: ("port: 1", "port: 2")}, PASSES),
    "another task": (ROLE, {TASKS: ("5", "9")}, PASSES),
    "a module's list of topics": (
        {"site.yml": '- kafka_topics:\n    topics: "{{ queues }}"\n', DEFAULTS: ROLE[DEFAULTS]},
        {DEFAULTS: CUT},
        unread(DEFAULTS),
    ),
    "a script's template": (
        {"a.sh.j2": "{% for q in queues %}\n" + ALTER + "{{ q.keep }}\n{% endfor %}\n", DEFAULTS: ROLE[DEFAULTS]},
        {DEFAULTS: CUT},
        unread(DEFAULTS),
    ),
    "a Jsonnet library": (
        {"a.jsonnet": '{\n  "retention.ms": p.keep,\n}\n', "p.libsonnet": f"{{\n  keep: {WEEK},\n}}\n"},
        {"p.libsonnet": CUT},
        unread("p.libsonnet"),
    ),
    "ytt's values": (
        {"t.yaml": topic(keep="#@ data.values.keep"), "v.yaml": f"keep: {WEEK}\n"},
        {"v.yaml": CUT},
        unread("v.yaml"),
    ),
    "a topic named after another product": (
        {"a.yaml": "topics:\n  prometheus:\n    retentionDays: 7\n"},
        {"a.yaml": ("7", "1")},
        unread("a.yaml"),
    ),
    "a bucket beside topics": (
        OTHER | {"topics.yaml": "buckets:\n- name: topics\n  retentionDays: 7\n"},
        {"topics.yaml": ("7", "1")},
        PASSES,
    ),
    "an artifact in a job named topics": (
        OTHER
        | {"ci.yml": "topics:\n  steps:\n  - uses: actions/upload-artifact@v4\n    with:\n      retention-days: 7\n"},
        {"ci.yml": ("7", "1")},
        PASSES,
    ),
    "another product's topic in a stack": (
        OTHER | {"a.yaml": "Topic:\n  Type: AWS::SNS::Topic\n  Properties:\n    MessageRetentionPeriod: 7\n"},
        {"a.yaml": ("7", "1")},
        PASSES,
    ),
    "a remote chart's values": (
        {"values.yaml": f"kafka-topics:\n  items:\n  - name: a\n    keepMs: {WEEK}\n"},
        {"values.yaml": CUT},
        unread("values.yaml"),
    ),
    "a module's option": ({"site.yml": PLAY}, {"site.yml": CUT}, REDUCED),
    "a module's state": ({"site.yml": PLAY}, {"site.yml": ("present", "absent")}, REMOVED),
    "a constant in a program": ({"Topics.java": BEAN}, {"Topics.java": CUT}, unread("Topics.java")),
    "a property that it is given": (
        {
            "Topics.java": BEAN.replace(f"static final long KEEP = {WEEK}L", '@Value("${app.keep:1}")\n  long KEEP'),
            "application.yml": f"app:\n  keep: {WEEK}\n",
        },
        {"application.yml": CUT},
        unread("application.yml"),
    ),
    "another method": ({"Topics.java": BEAN}, {"Topics.java": ("n 80", "n 81")}, PASSES),
    "a program's test": (OTHER | {"src/test/java/T.java": BEAN}, {"src/test/java/T.java": CUT}, PASSES),
    "a binder that only creates": ({"application.yml": SPRING}, {"application.yml": CUT}, PASSES),
    "a binder that alters": ({"application.yml": SPRING.replace("false", "true")}, {"application.yml": CUT}, REDUCED),
    "a team's own schema": ({"a.yaml": OWN}, {"a.yaml": ("7", "1")}, unread("a.yaml")),
    "its owner and image": ({"a.yaml": OWN}, {"a.yaml": OWN.replace("depot", "shop").replace(": a", ": b")}, PASSES),
    "its layout": ({"a.yaml": OWN}, {"a.yaml": "# Topics\n" + OWN.replace("parcels", '"parcels"  # ours')}, PASSES),
    "its move": ({"a.yaml": OWN}, {"a.yaml": None, "b/a.yaml": OWN}, PASSES),
    "a schema in TOML": ({"a.toml": f"[topics.parcels]\nretention_ms = {WEEK}\n"}, {"a.toml": CUT}, unread("a.toml")),
    "a table in CSV": ({"a.csv": f"topic,retention\nparcels,{WEEK}\n"}, {"a.csv": CUT}, unread("a.csv")),
    "a template's variable": (
        {"t.yaml": NAIS, "prod.json": f'{{"keep-ms": {WEEK}}}'},
        {"prod.json": CUT},
        unread("prod.json"),
    ),
    "Argo CD's values": ({"app.yaml": ARGO}, {"app.yaml": CUT}, REDUCED),
    "Flux's patch": ({"flux.yaml": FLUX}, {"flux.yaml": CUT}, unread("flux.yaml")),
    "Flux's interval": ({"flux.yaml": FLUX}, {"flux.yaml": ("5m", "9m")}, PASSES),
    "a broker's default": (
        OTHER | {"server.properties": "log.retention.hours=168\n"},
        {"server.properties": ("168", "2")},
        ["retention-reduced None"],
    ),
    "a broker's environment": (
        {"compose.yaml": "services:\n  a:\n    environment:\n      KAFKA_LOG_RETENTION_HOURS: 168\n"},
        {"compose.yaml": ("168", "2")},
        unread("compose.yaml"),
    ),
    "a cut under an unknown policy": ({"t.yaml": topic() + "    cleanup.policy: $POLICY\n"}, {"t.yaml": CUT}, REDUCED),
    "a file that was broken": ({"t.yaml": topic() + "  [\n"}, {"t.yaml": topic(keep=DAY)}, unread("t.yaml")),
    "prose beside all that": (
        ROLE | {"a.yaml": OWN, "t.yaml": topic() + "  [\n"},
        {"README.md": "retention.ms: 1"},
        PASSES,
    ),
}


@each_of(COMMANDS | OTHERS)
def test_a_change(repository, case):
    holds(repository, case)
