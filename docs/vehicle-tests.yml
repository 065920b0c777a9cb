# Runs a game's VehicleReplicaTest scripts. Copy it to .github/workflows/.
name: Vehicle tests

on: [push, pull_request]

permissions:
  contents: read

env:
  GODOT_VERSION: 4.6.3
  # Set it to "true" for a project that has C# in it.
  CSHARP: "false"

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
      - name: Fetch Godot
        working-directory: ${{ runner.temp }}
        run: |
          name="Godot_v$GODOT_VERSION-stable_linux.x86_64"
          [ "$CSHARP" != true ] || name="Godot_v$GODOT_VERSION-stable_mono_linux_x86_64"
          curl -fsSLO "https://github.com/godotengine/godot/releases/download/$GODOT_VERSION-stable/$name.zip"
          unzip -q "$name.zip" -d godot
          # A link, since the .NET build needs the folder that lies beside it.
          sudo ln -s "$(find "$PWD/godot" -type f -name 'Godot_v*x86_64')" /usr/local/bin/godot
      - uses: actions/setup-dotnet@v5
        if: env.CSHARP == 'true'
        with:
          dotnet-version: 8.0.x
      - name: Build the C# code
        if: env.CSHARP == 'true'
        run: dotnet build
      - name: Import the project
        run: |
          mkdir -p .godot && find . -name '*.gdextension' | sed 's|^\./|res://|' > .godot/extension_list.cfg
          godot --headless --import
      - name: Run the tests
        run: godot --headless --script res://addons/vehicle_replica/test_kit/run_tests.gd -- --junit report.xml
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: vehicle-tests
          path: report.xml
