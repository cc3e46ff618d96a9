"""Where models read language: words and their context in, a plan or a label out."""
