"""The one registry, in which a name and options give a `Method`, and the kinds of method."""
