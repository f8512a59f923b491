"""Makes this folder a package, so that its YAML files ship with simkit."""
