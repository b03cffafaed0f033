"""Running helm and kustomize on copies of the files, and reading what they print."""
