"""Three drivers for one statement of the rules: simulate (`play`, `walk`), solve (`chain`) and narrate (`watch`)."""
