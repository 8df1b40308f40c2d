"""What `brushstroke demo` puts into its site."""

from django.db import transaction

from analysis.distances.demo import create_demo_controller
from analysis.gaps.demo import add_demo_report
from culturize.translators.demo import create_demo_pictures
from lab.members.models import Member
from robotadmin.demo import create_demo_robot
from survey.demo import create_demo_study

GUEST = "demo"


def fill_demo() -> Member:
    """Fills the site on the first run only, so that what people try in the demo is kept. Returns its member."""
    if guest := Member.objects.filter(username=GUEST).first():
        return guest
    # One transaction, so that Ctrl-C leaves no half-made demo. No one else is using the database yet.
    with transaction.atomic():
        guest = Member(username=GUEST, is_admin=True)
        guest.set_unusable_password()
        guest.save()
        study = create_demo_study(guest, [create_demo_pictures()])
        create_demo_controller(guest)
        create_demo_robot(guest)
        add_demo_report(study)
    return guest
