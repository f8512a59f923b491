from simkit.support.models import Model

# Reading the fields' docstrings takes 0.15 s, which only the reference needs to spend.
Model.model_config["use_attribute_docstrings"] = True
