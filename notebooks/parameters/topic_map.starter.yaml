corpus: 20-newsgroups-6
