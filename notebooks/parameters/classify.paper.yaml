corpus: [
  atypical-antipsychotics, beta-blockers, nagtegaal, ag-news, masakhanews, wos-fields, nyt-headlines,
  banking77, 10kgnad, lenta, csl-titles, english-blurbs, russian-blurbs,
]
n_documents: 3000
n_splits: 3
n_starts: 4
