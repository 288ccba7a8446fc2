"""The house style, and the plots of a fit, a selection and a comparison."""
