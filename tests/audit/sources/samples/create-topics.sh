#!/bin/bash
# kafka-topics --create --topic retired --partitions 1
TOPICS="docker exec kafka kafka-topics.sh --bootstrap-server $BROKER"
DAY=$((24 * 3600 * 1000))

create() {
  local name=$1 partitions=${2:-3}
  $TOPICS --create --if-not-exists --topic "$name" \
    --partitions "$partitions" --replication-factor 3 \
    --config "retention.ms=$DAY"
}

for name in views likes; do
  create "$name"
done
create shares 8
