# BGLR's BayesB (Pérez and de los Campos 2014), as a priorbench command. With the option `draws` it
# writes its draws, and the CPU seconds that they took.
folder <- tail(commandArgs(), 1)
train <- read.csv(file.path(folder, "train.csv"))
settings <- modifyList(list(iterations = 3000, draws = FALSE), dget(file.path(folder, "settings.R")))
set.seed(settings$seed)
x <- scale(train[-1])
prefix <- file.path(folder, "bglr_")
seconds <- system.time(fit <- BGLR::BGLR(
  train$y,
  ETA = list(list(X = x, model = "BayesB", saveEffects = settings$draws)),
  nIter = settings$iterations, burnIn = 500, thin = 5, saveAt = prefix, verbose = FALSE
))[["user.self"]]
slopes <- unname(fit$ETA[[1]]$b / attr(x, "scaled:scale"))
intercept <- fit$mu - sum(slopes * attr(x, "scaled:center"))
write.csv(data.frame(b = c(intercept, slopes)), file.path(folder, "coefficients.csv"), row.names = FALSE)
if (settings$draws) {
  effects <- BGLR::readBinMat(paste0(prefix, "ETA_1_b.bin"))
  variances <- tail(scan(paste0(prefix, "varE.dat"), quiet = TRUE), nrow(effects))
  write.table(cbind(effects, variances), file.path(folder, "draws.txt"), row.names = FALSE, col.names = FALSE)
  cat(seconds)
}
