# The compiled packages, from conda-forge. `make` then adds topicbook and the rest with pip:
#   pip install --constraint constraints.txt --editable ".[neural,cluster,course,dev]"
name: topicbook
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pytorch-cpu=2.13
  - numpy=2.4
  - scipy=1.17
  - pandas=3.0
  - scikit-learn=1.9
  - numba=0.68
  - gensim=4.4
  - umap-learn=0.5.12
  - hdbscan
  - sentence-transformers=5.3
  - matplotlib-base
  - pyarrow
  - pystemmer
  - jieba
  - jupyter-book=1.0.*
  - pydata-sphinx-theme=0.16.1
  - sphinx-book-theme=1.2.0
  - papermill=2.7
