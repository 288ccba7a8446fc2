# {name: glmnet, command: [Rscript, glmnet.R], vary: {alpha: [0, 0.5, 1]}}
folder <- tail(commandArgs(), 1)
train <- read.csv(file.path(folder, "train.csv"))
settings <- read.csv(file.path(folder, "settings.csv"))
set.seed(settings$seed)
family <- switch(settings$family,
  normal = "gaussian",
  binomial = if (settings$link == "logit") "binomial" else binomial(settings$link),
  gamma = Gamma(settings$link),
  settings$family
)
fit <- glmnet::cv.glmnet(
  as.matrix(train[-1]), train$y,
  family = family,
  alpha = if (is.null(settings$alpha)) 1 else settings$alpha
)
write.csv(as.matrix(coef(fit, s = "lambda.min")), file.path(folder, "coefficients.csv"))
