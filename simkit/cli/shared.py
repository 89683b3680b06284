from simkit.cli.arguments import *  # noqa: F403
from simkit.cli.printing import *  # noqa: F403
