corpus: 20-newsgroups-medicine
