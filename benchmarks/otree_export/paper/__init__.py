"""The paper's 74 answers as fields of one player, which is the shape that oTree exports quickest."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, models


class C(BaseConstants):
    NAME_IN_URL = "paper"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    for number in range(74):
        locals()[f"answer{number}"] = models.IntegerField()
    del number


page_sequence = []
