"""What the tablet asks while someone chooses between pairs. The translations are a model's."""

PROMPTS = {
    "pictures": {
        "en": "Which picture do you prefer?",
        "ar": "أي صورة تفضل؟",
        "de": "Welches Bild gefällt Ihnen besser?",
        "es": "¿Qué imagen prefiere?",
        "fr": "Quelle image préférez-vous ?",
        "it": "Quale immagine preferisce?",
        "ja": "どちらの絵がお好きですか？",
        "zh": "您更喜欢哪张图片？",
    },
    "distance": {
        "en": "Where would you like me to stand?",
        "ar": "أين تفضل أن أقف؟",
        "de": "Wo soll ich stehen?",
        "es": "¿Dónde prefiere que me coloque?",
        "fr": "Où préférez-vous que je me place ?",
        "it": "Dove preferisce che mi metta?",
        "ja": "私はどちらの位置に立てばよいですか？",
        "zh": "您希望我站在哪里？",
    },
}
