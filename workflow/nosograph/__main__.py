from nosograph.commands.main import main

raise SystemExit(main())
