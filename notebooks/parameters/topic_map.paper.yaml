corpus: [
  ag-news, masakhanews, wos-fields, nyt-headlines, banking77, clinc150, 10kgnad, lenta, csl-titles,
  csl-abstracts,
]
n_documents: 4000
