from .embeddings import embed as embed
from .terms import as_written as as_written
from .vectorizer import TextVectorizer as TextVectorizer
from .weighting import weigh as weigh
