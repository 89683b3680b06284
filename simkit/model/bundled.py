from simkit.model.base import Model

BundledGame = PhasedGame = Model
