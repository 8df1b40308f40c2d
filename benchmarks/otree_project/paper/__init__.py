"""The paper's 41 screens on one live page, which is oTree's quickest way to save a screen. It checks nothing."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models


class C(BaseConstants):
    NAME_IN_URL = "paper"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    pass


class Screen(ExtraModel):
    player = models.Link(Player)
    position = models.IntegerField()
    first = models.IntegerField()
    second = models.IntegerField()
    ms = models.IntegerField()


def creating_session(subsession):
    # A live message looks up everyone in the sender's group, so each person gets a group of their own.
    subsession.set_group_matrix([[player] for player in subsession.get_players()])


class Questionnaire(Page):
    @staticmethod
    def live_method(player, data):
        first, second, *_ = *data["answers"], None
        Screen.create(player=player, position=data["position"], first=first, second=second, ms=data["ms"])
        return {player.id_in_group: {"position": data["position"] + 1}}


page_sequence = [Questionnaire]
