from kafka_headroom.cli.main import main

main()
