# Paths are relative to book/. `topicbook build` adds the runs of this machine to "Your runs".
format: jb-book
root: index
parts:
  - caption: On your own texts
    chapters:
      - file: guide/which-method
      - file: methods/topic_map
      - file: methods/classify
  - caption: Four papers
    chapters:
      - file: methods/aicdr
      - file: reproductions/aicdr
      - file: methods/dbscan_lda_svm
      - file: reproductions/dbscan_lda_svm
      - file: methods/age_classification
      - file: reproductions/age_classification
      - file: methods/entm_ts
      - file: reproductions/entm_ts
  - caption: Beyond the papers
    chapters:
      - file: reproductions/topic_map
      - file: reproductions/classify
      - file: reproductions/choosing_k
      - file: reproductions/classifier_contest
      - file: explore/k
      - file: explore/topics
  - caption: Course
    chapters:
      - file: course/index
      - file: course/01-text-to-matrix
      - file: course/02-factorisation
      - file: course/03-lda
      - file: course/04-short-texts
      - file: course/05-embeddings
      - file: course/06-choosing-k
      - file: course/07-topics-as-features
      - file: course/08-leakage-and-seeds
      - file: course/09-a-published-claim
      - file: course/09-capstone
      - file: course/teaching
  - caption: Your runs
    chapters:
      - file: runs/index
  - caption: Guide and reference
    chapters:
      - file: guide/install
      - file: guide/your-corpus
      - file: guide/topics
      - file: guide/classifying
      - file: guide/files
      - file: guide/languages
      - file: guide/parameters
      - file: guide/troubleshooting
      - file: guide/cluster
      - file: guide/speed
      - file: guide/corpora
      - file: guide/api
        sections:
          - glob: guide/api/*
      - file: guide/glossary
      - file: guide/bibliography
      - file: guide/contributing
      - file: guide/site
