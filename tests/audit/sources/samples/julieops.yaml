context: shop
region: eu
projects:
  - name: sales
    streams:
      - principal: User:totals
        topics:
          read:
            - shop.eu.sales.orders
    topics:
      - name: orders
        dataType: avro
        config:
          num.partitions: "4"
          replication.factor: "3"
          retention.ms: "86400000"
