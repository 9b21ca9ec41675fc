from themafit.cli.main import main

main()
