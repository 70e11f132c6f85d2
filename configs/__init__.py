"""Ready experiments, shipped as YAML files."""
