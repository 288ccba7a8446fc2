name: real-challenge
version: 2
seed: 2022
report:
  title: A challenge to “real”
  figures: [losses]
simulation:
  replicates: 30
  reference: susie
  measures: [r2, pmse, prediction_coverage, interval_score, log_score, auc]
  methods:
  - name: adaptive
    options: {}
    engine: numba
    prior: adaptive
    inherited: true
  - name: ridge
    options: {}
    engine: numba
    prior: ridge
    inherited: true
  - name: lasso
    options: {}
    engine: numba
    prior: lasso
    inherited: true
  - name: hyperlasso
    options: {}
    engine: numba
    prior: hyperlasso
    inherited: true
  - name: horseshoe
    options: {}
    engine: numba
    prior: horseshoe
    inherited: true
  - name: regularized_horseshoe
    options: {}
    engine: numba
    prior: regularized_horseshoe
    inherited: true
  - name: horseshoe_plus
    options: {}
    engine: numba
    prior: horseshoe_plus
    inherited: true
  - name: r2d2
    options: {}
    engine: numba
    prior: r2d2
    inherited: true
  - name: dirichlet_laplace
    options: {}
    engine: numba
    prior: dirichlet_laplace
    inherited: true
  - name: cv_ridge
    options: {}
    engine: numba
    prior: cv_ridge
    inherited: true
  - name: cv_lasso
    options: {}
    engine: numba
    prior: cv_lasso
    inherited: true
  - name: cv_relaxed_lasso
    options: {}
    engine: numba
    prior: cv_relaxed_lasso
    inherited: true
  - name: forward_cv
    options: {}
    engine: numba
    prior: forward_cv
    inherited: true
  - name: curves
    label: Adaptive with curves
    fit: {curves: true}
    conditions: [doctor_visits, biomass, chemical_yield, ames, stroke, alzheimer, credit]
    options: {}
    engine: numba
    inherited: true
  - name: boosting
    label: Gradient boosting
    function: boosting.py:boosting
    conditions: [doctor_visits, biomass, chemical_yield, ames, stroke, alzheimer, credit]
    seconds: 0.2
    options: {}
    engine: numba
    inherited: true
  - name: susie
    label: SuSiE
    command: [Rscript, outside/rivals/susie.R]
    seconds: 1.5
    families: [normal, student]
    options: {}
    engine: numba
  - name: mcp
    label: MCP
    function: outside/rivals/penalties.py:mcp
    seconds: 0.5
    families: [normal, student]
    options: {}
    engine: numba
  - name: adaptive_lasso
    label: Adaptive lasso
    function: outside/rivals/penalties.py:adaptive_lasso
    seconds: 0.2
    families: [normal, student]
    options: {}
    engine: numba
  conditions:
    college:
      data: {path: data/college.csv, formula: log(Apps) ~ . - Enroll - Accept - F_Undergrad - P_Undergrad + log(F_Undergrad) + log(P_Undergrad)}
      source: U.S. News and World Report (1995), through StatLib and the R package ISLR.
      published:
        horseshoe:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.8611, prediction_coverage: 0.9561, interval_score: 2.132}
        cv_lasso:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.8606}
    bike:
      data:
        path: data/bike_daily.csv
        formula: sqrt(cnt) ~ .
        factors: [season, yr, mnth, holiday, weekday, weathersit]
      source: Fanaee-T and Gama (2014), through the UCI Machine Learning Repository.
      published:
        horseshoe:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.8243, prediction_coverage: 0.9415, interval_score: 38.53}
        cv_lasso:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.824}
    diabetes:
      data: {path: data/diabetes.csv, learn_from: table, formula: y ~ (scale(age) + scale(sex) + scale(bmi) + scale(bp) + scale(s1) + scale(s2) + scale(s3) + scale(s4) + scale(s5) + scale(s6))^2 + I(scale(age)^2) + I(scale(bmi)^2) + I(scale(bp)^2) + I(scale(s1)^2) + I(scale(s2)^2) + I(scale(s3)^2) + I(scale(s4)^2) + I(scale(s5)^2) + I(scale(s6)^2)}
      source: Efron, Hastie, Johnstone and Tibshirani (2004), through scikit-learn.
      published:
        horseshoe:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.4904, prediction_coverage: 0.9529, interval_score: 248.1}
        cv_lasso:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.4919}
    ozone:
      data: {path: data/ozone330.csv, learn_from: table, formula: log(upo3) ~ (scale(vdht) + scale(wdsp) + scale(hmdt) + scale(sbtp) + scale(ibht) + scale(dgpg) + scale(ibtp) + scale(vsty))^2 + I(scale(vdht)^2) + I(scale(wdsp)^2) + I(scale(hmdt)^2) + I(scale(sbtp)^2) + I(scale(ibht)^2) + I(scale(dgpg)^2) + I(scale(ibtp)^2) + I(scale(vsty)^2)}
      source: Breiman and Friedman (1985), through the R package gss.
      published:
        horseshoe:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.7236, prediction_coverage: 0.9443, interval_score: 1.986}
        cv_lasso:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.7138}
    boston:
      data:
        path: data/boston.csv
        missing: [not 666, not 711]
        learn_from: table
        formula: medv ~ (scale(crim) + scale(zn) + scale(indus) + scale(chas) + scale(nox) + scale(rm) + scale(age) + scale(dis) + scale(rad) + scale(tax) + scale(ptratio) + scale(black) + scale(lstat))^2 + I(scale(crim)^2) + I(scale(zn)^2) + I(scale(indus)^2) + I(scale(nox)^2) + I(scale(rm)^2) + I(scale(age)^2) + I(scale(dis)^2) + I(scale(rad)^2) + I(scale(tax)^2) + I(scale(ptratio)^2) + I(scale(black)^2) + I(scale(lstat)^2)
      source: Harrison and Rubinfeld (1978), through the R package MASS. Its variable “black” builds in an assumption about race. The table is here only to match that of Porwal and Raftery.
      published:
        horseshoe:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.8447, prediction_coverage: 0.9456, interval_score: 20.04}
        cv_lasso:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.8411}
    nutrimouse:
      data: {path: data/nutrimouse.csv, response: y}
      source: Martin et al. (2007), through the R package mixOmics. The response is the fatty acid C16.0.
      published:
        horseshoe:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.581, prediction_coverage: 0.869, interval_score: 12.46}
        cv_lasso:
          by: Porwal and Raftery (2022)
          replicates: 100
          means: {r2: 0.5687}
    pima:
      family: binomial
      data: {path: data/pima.csv, response: diabetic}
      source: The US National Institute of Diabetes and Digestive and Kidney Diseases (Smith et al. 1988), through the R package MASS.
    breast_cancer:
      family: binomial
      data: {path: data/breast_cancer.csv, response: malignant}
      source: Wolberg, Street and Mangasarian (1995), through the UCI repository and scikit-learn.
    permeability:
      replicates: 20
      methods: [adaptive, ridge, lasso, regularized_horseshoe, r2d2, cv_ridge, cv_lasso, cv_relaxed_lasso, susie, mcp, adaptive_lasso]
      data: {path: data/permeability_qsar.csv, response: permeability}
      source: Kuhn and Johnson (2013), through the R package modeldata.
    hepatic_injury:
      family: binomial
      replicates: 20
      methods: [adaptive, ridge, lasso, cv_ridge, cv_lasso, susie, mcp, adaptive_lasso]
      data: {path: data/hepatic_injury.csv, response: injury}
      source: Kuhn and Johnson (2013), through the R package modeldata.
    doctor_visits:
      family: negative_binomial
      data: {path: data/doctor_visits.csv, response: mdvis}
      source: 'The RAND Health Insurance Experiment, through Cameron and Trivedi (2005) and statsmodels: every twentieth row.'
    biomass:
      data: {path: data/biomass.csv, response: HHV}
      source: Ghugare, Tiwary, Elangovan and Tambe (2013), through the R package modeldata.
    chemical_yield:
      data: {path: data/chemical_yield.csv, response: product_yield}
      source: Kuhn and Johnson (2013), through the R package modeldata.
    ames:
      data: {path: data/ames.csv, formula: log(Sale_Price) ~ .}
      source: De Cock (2011), through the R package modeldata.
    stroke:
      family: binomial
      data: {path: data/stroke.csv, response: stroke}
      source: Kuhn and Johnson (2019), through the R package modeldata.
    alzheimer:
      family: binomial
      replicates: 20
      data: {path: data/alzheimer.csv, response: impaired}
      source: Craig-Schapiro et al. (2011), through the R package modeldata.
    credit:
      family: binomial
      data: {path: data/credit.csv, response: bad}
      source: Lluís A. Belanche Muñoz, through the R package modeldata.
  block_size: 100
  standardize: true
  sampling: {ess: 400, chains: 4}
  inherited:
    name: real
    manifest: 71da50f86eb41d3ab0ff41fe2d57cbf7bfc81f00bf1a0c1a47897e85e7f69801
    fits: 3dbdaa1524a227c1afaa339ddbd9bed661dda725cf7601cf4c7b2ee8eca9ad42
    folder: inherited/copy-71da50f86eb4
    files: [boosting.py, data/alzheimer.csv, data/ames.csv, data/bike_daily.csv, data/biomass.csv, data/boston.csv, data/breast_cancer.csv, data/chemical_yield.csv, data/college.csv, data/credit.csv, data/diabetes.csv, data/doctor_visits.csv, data/hepatic_injury.csv, data/nutrimouse.csv, data/ozone330.csv, data/permeability_qsar.csv, data/pima.csv, data/stroke.csv, inherited/copy-71da50f86eb4/fit_details.parquet, inherited/copy-71da50f86eb4/fits.csv.xz, inherited/copy-71da50f86eb4/manifest.json]
    redone: 15
    identical: 15
