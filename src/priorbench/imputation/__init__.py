"""Multiple imputation of missing predictors, by chained equations."""
