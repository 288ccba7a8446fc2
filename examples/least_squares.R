# The smallest command: {name: lm, command: [Rscript, least_squares.R]}
folder <- tail(commandArgs(), 1)
train <- read.csv(file.path(folder, "train.csv"))
write.csv(coef(lm(y ~ ., train)), file.path(folder, "coefficients.csv"))
