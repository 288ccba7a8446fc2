# The first splits of three tables of real.yaml, to try it out.
version: 2
name: real-quick
seed: 2022

report:
  title: Shrinkage priors on real data
  trial: true

simulation:
  replicates: 6
  reference: adaptive
  measures: [r2, prediction_coverage, interval_score, auc]
  methods: [adaptive, ridge, horseshoe, r2d2, cv_lasso, cv_relaxed_lasso]
  conditions:
    college:
      data:
        path: data/college.csv
        formula: >-
          log(Apps) ~ . - Enroll - Accept - F_Undergrad - P_Undergrad + log(F_Undergrad) +
          log(P_Undergrad)
      source: U.S. News and World Report (1995), through StatLib and the R package ISLR.
      published:
        horseshoe:
          <<: &theirs {by: Porwal and Raftery (2022), replicates: 100}
          means:
            r2: 0.8611
            prediction_coverage: 0.9561
            interval_score: 2.132
        cv_lasso: {<<: *theirs, means: {r2: 0.8606}}
    ozone:
      data:
        path: data/ozone330.csv
        formula: >-
          log(upo3) ~ (scale(vdht) + scale(wdsp) + scale(hmdt) + scale(sbtp) + scale(ibht) +
          scale(dgpg) + scale(ibtp) + scale(vsty))^2 + I(scale(vdht)^2) + I(scale(wdsp)^2) +
          I(scale(hmdt)^2) + I(scale(sbtp)^2) + I(scale(ibht)^2) + I(scale(dgpg)^2) +
          I(scale(ibtp)^2) + I(scale(vsty)^2)
      source: Breiman and Friedman (1985), through the R package gss.
      published:
        horseshoe:
          <<: *theirs
          means:
            r2: 0.7236
            prediction_coverage: 0.9443
            interval_score: 1.986
        cv_lasso: {<<: *theirs, means: {r2: 0.7138}}
    pima:
      family: binomial
      data: {path: data/pima.csv, response: diabetic}
      source: >-
        The US National Institute of Diabetes and Digestive and Kidney Diseases (Smith et al. 1988),
        through the R package MASS.
