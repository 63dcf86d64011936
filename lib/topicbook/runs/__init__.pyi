from .opening import start as start
from .replication import Replication as Replication
from .run import Run as Run
from .saved import load_classifier as load_classifier, load_model as load_model
from .topic_names import fit_or_reuse as fit_or_reuse
