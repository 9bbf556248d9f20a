"""Prints docs/reference.md from the declarations of the settings. Run it with ``make docs``."""

from pydantic.fields import FieldInfo

from drafting_ros import settings as drafting
from drafting_ros.rules import ExemptPlace, ExemptTime, Rule
from drafting_ros.simulation.scenario import Actor, Scenario
from sport_core import node_settings as nodes
from sport_core.footage_settings import FootageSettings
from sport_core.settings import flag_of

SECTIONS = [
    ("Footage: `analyze`, camera and player", True, [FootageSettings]),
    ("Mount: `analyze`, detector, tracker and distance", True, [drafting.Mount]),
    ("Detection: `analyze` and detector", True, [drafting.DetectorSettings]),
    ("Ranging: `analyze` and distance", True, [drafting.RangingSettings]),
    (
        "Verdict: `analyze`, `judge` and probability, which also takes `method`",
        True,
        [drafting.VerdictSettings],
    ),
    ("Sensor: `judge`", True, [drafting.SensorSettings]),
    ("`simulate`", True, [drafting.SimulationSettings]),
    ("Witness", False, [drafting.EvidenceSettings]),
    ("Every node", False, [nodes.LifeSettings]),
    ("Camera", False, [nodes.CameraSettings]),
    ("Player", False, [nodes.PlayerSettings]),
    ("Pace of a recording: camera and player", False, [nodes.PaceSettings]),
    ("Images: detector, tracker and witness", False, [nodes.InletSettings]),
    ("Recorder", False, [nodes.RecorderSettings]),
    ("Rule file", False, [Rule]),
    ("An exempt time in a rule file", False, [ExemptTime]),
    ("An exempt place in a rule file", False, [ExemptPlace]),
    ("Scenario file", False, [Scenario]),
    ("An actor in a scenario file", False, [Actor]),
]
SIGNS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def limits(field: FieldInfo) -> str:
    bounds = ((sign, getattr(limit, name, None)) for limit in field.metadata for name, sign in SIGNS.items())
    return ", ".join(f"{sign} {value:g}" for sign, value in bounds if value is not None)


print(
    "# Settings\n\nMade by `make docs` from the declarations in the code. The name is the ROS parameter, the"
)
print("Python field or the key in a file, and ends in its unit.")
for title, has_flags, kinds in SECTIONS:
    print(
        f"\n## {title}\n\n| name |{' flag |' * has_flags} default | range | meaning |\n"
        + "|---" * (4 + has_flags)
        + "|"
    )
    for kind in kinds:
        for name, field in kind.model_fields.items():
            default = (
                "required"
                if field.is_required()
                else ""
                if field.default in (None, "", (), [])
                else f"`{list(field.default) if isinstance(field.default, tuple) else field.default}`"
            )
            flag = f" `{flag_of(name)}` |" * has_flags
            print(f"| `{name}` |{flag} {default} | {limits(field)} | {field.description} |")
