"""What a refresh costs, beside kminion and kafka_exporter, on a real broker."""
