"""The aircraft-damage Poisson regression of Ntzoufras (2009), chapter 7."""
