from .controls import Button, Choice, Entry, Slider, Steps, Ticks, Toggle
from .ensemble import ensemble_section
from .home import home_section, lessons_section
from .panel import Panel
from .pictures import pictures_section
from .redundancy import redundancy_section
from .shell import Dashboard
from .sources import sources_section
from .state import State
from .theory import theory_section
from .upload import upload_section

__all__ = [
    "Button",
    "Choice",
    "Dashboard",
    "Entry",
    "Panel",
    "Slider",
    "State",
    "Steps",
    "Ticks",
    "Toggle",
    "ensemble_section",
    "home_section",
    "lessons_section",
    "pictures_section",
    "redundancy_section",
    "sources_section",
    "theory_section",
    "upload_section",
]
