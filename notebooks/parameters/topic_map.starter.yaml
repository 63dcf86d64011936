corpus: reuters-r4
