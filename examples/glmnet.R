# {name: glmnet, command: [Rscript, glmnet.R], vary: {alpha: [0, 0.5, 1]}}
folder <- tail(commandArgs(), 1)
train <- read.csv(file.path(folder, "train.csv"))
settings <- dget(file.path(folder, "settings.R"))
set.seed(settings$seed)
x <- as.matrix(train[setdiff(names(train), c("time", "y"))])
y <- if (settings$family == "cox") survival::Surv(train$time, train$y) else train$y
alpha <- if (is.null(settings$alpha)) 1 else settings$alpha

# glmnet must be told the size, so it is estimated by moments around a Poisson fit.
negative_binomial <- function() {
  poisson_fit <- glmnet::cv.glmnet(x, y, family = "poisson", alpha = alpha)
  mu <- predict(poisson_fit, x, s = "lambda.min", type = "response")
  size <- 1 / max(sum((y - mu)^2 - mu) / sum(mu^2), 1e-6)
  family <- quasipoisson()
  family$variance <- function(mu) mu + mu^2 / size
  family$dev.resids <- function(y, mu, wt) {
    2 * wt * (y * log(pmax(y, 1) / mu) - (y + size) * log((y + size) / (mu + size)))
  }
  family
}

family <- switch(settings$family,
  normal = ,
  student = "gaussian",
  binomial = if (settings$link == "logit") "binomial" else binomial(settings$link),
  poisson = "poisson",
  cox = "cox",
  negative_binomial = negative_binomial(),
  gamma = Gamma(settings$link)
)
fit <- glmnet::cv.glmnet(x, y, family = family, alpha = alpha)
found <- as.matrix(coef(fit, s = "lambda.min"))
# Cox's model has no intercept, and the study does not read the one in its place.
if (settings$family == "cox") found <- rbind("(Intercept)" = 0, found)
write.csv(found, file.path(folder, "coefficients.csv"))
