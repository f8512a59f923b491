"""Views: the read-only data that a method is given."""

from simkit.gwas.background import Background
from simkit.views.genome_wide import GenomeWide
from simkit.views.individuals import Individuals
from simkit.views.instruments import Instruments
from simkit.views.locus import LDBlock, Locus
from simkit.views.truth import Truth
from simkit.views.view import View

__all__ = [
    "Background",
    "GenomeWide",
    "Individuals",
    "Instruments",
    "LDBlock",
    "Locus",
    "Truth",
    "View",
]
