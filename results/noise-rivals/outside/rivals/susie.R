# SuSiE (Wang, Sarkar, Carbonetto and Stephens 2020) at its defaults, as a priorbench command.
folder <- tail(commandArgs(), 1)
train <- read.csv(file.path(folder, "train.csv"))
set.seed(dget(file.path(folder, "settings.R"))$seed)
fit <- susieR::susie(as.matrix(train[-1]), train$y)
write.csv(data.frame(b = unname(coef(fit))), file.path(folder, "coefficients.csv"), row.names = FALSE)
