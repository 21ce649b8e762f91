# The book's studies, with the options of `braincurves run`. `make results` computes them.

mnist: {data: mnist, models: [linear, kernel]}
fashion: {data: fashion, models: [linear, kernel]}
