from collage.cli import app

app(prog_name="collage")
