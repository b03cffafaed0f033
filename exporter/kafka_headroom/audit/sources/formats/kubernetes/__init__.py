"""Topics and brokers that are declared as Kubernetes resources."""
