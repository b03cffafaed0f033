"""Each right that the product can use: what is lost without it, and how to grant it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from kafka_headroom.model.diagnosis import Grantee

_MAX_NAMED = 5


@dataclass(frozen=True)
class Right:
    step: str
    resource: str
    operation: str
    iam_action: str
    without: str

    def grant(self, grantee: Grantee, names: Sequence[str] = ()) -> str:
        """On those names if they are few, else on every name."""
        if grantee.is_iam:
            return f"allow kafka-cluster:{self.iam_action} in the IAM policy"
        words = ["kafka-acls", "--bootstrap-server", grantee.bootstrap]
        words += ["--command-config", "admin.properties"] if grantee.secured else []
        words += ["--add", "--allow-principal", grantee.principal, "--operation", self.operation]
        if self.resource == "cluster":
            return shlex.join([*words, "--cluster"])
        # kafka-acls trims a name and takes a leading dash for a flag, and a control character cannot be pasted.
        nameable = 0 < len(names) <= _MAX_NAMED and all(
            name.isprintable() and name[:1] not in "-" and name == name.strip() for name in names
        )
        for name in names if nameable else ["*"]:
            words += [f"--{self.resource}", name]
        return shlex.join(words)


TOPIC_DESCRIBE = Right(
    "topic-describe", "topic", "Describe", "DescribeTopic", "all offsets, lag and headroom of a hidden topic"
)
GROUP_DESCRIBE = Right("group-describe", "group", "Describe", "DescribeGroup", "lag, headroom and losses of a group")
TOPIC_CONFIGS = Right(
    "topic-describe-configs",
    "topic",
    "DescribeConfigs",
    "DescribeTopicDynamicConfiguration",
    "a topic's retention, so its headroom and its audit; `assume` can give the settings instead",
)
CLUSTER_DESCRIBE = Right(
    "cluster-describe",
    "cluster",
    "Describe",
    "DescribeCluster",
    "headroom by `size` on topics with retention.bytes",
)
CLUSTER_CONFIGS = Right(
    "cluster-describe-configs",
    "cluster",
    "DescribeConfigs",
    "DescribeClusterDynamicConfiguration",
    "checks of broker settings, and headroom by `offsets` unless `assume` gives offsets.retention.minutes",
)
TOPIC_READ = Right(
    "topic-read",
    "topic",
    "Read",
    "ReadData",
    "telling transaction markers and compaction gaps from unread records, and the samples of `explain` and `plan`",
)
