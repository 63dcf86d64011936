from .base import CountModel as CountModel, TopicModel as TopicModel, most_topics as most_topics
from .bertopic import BERTopic as BERTopic
from .catalog import make_model as make_model, model_names as model_names
from .coherence import npmi as npmi
from .combinedtm import CombinedTM as CombinedTM
from .ctm import CTM as CTM
from .description import distinctive_words as distinctive_words
from .etm import ETM as ETM
from .flsaw import FLSAW as FLSAW
from .gsdmm import GSDMM as GSDMM
from .kmeans import KMeans as KMeans
from .lda import LDA as LDA
from .lda2vec import LDA2Vec as LDA2Vec
from .lda_peers import GensimLDA as GensimLDA, SklearnLDA as SklearnLDA, TomotopyLDA as TomotopyLDA
from .lsi import LSI as LSI
from .nmf import NMF as NMF
from .plsa import PLSA as PLSA
from .seanmf import SeaNMF as SeaNMF
from .text_model import TextModel as TextModel
from .top2vec import Top2Vec as Top2Vec
from .topic_map import TopicMap as TopicMap
