"""Opening a model file of any kind."""

from gpc import model_file
from gpc.classifier import Classifier
from gpc.files import FilePath
from gpc.joint import JointModel, joined
from gpc.model import Model


def load(path: FilePath) -> Model | JointModel | Classifier:
    """Read a model that `save` wrote. The file is checked, and no code in it is run."""
    with model_file.reading(path) as document:
        if "classes" in document:
            return model_file.classifier_from(document, Model, Classifier)
        return joined(model_file.models_from(document, Model))
