@echo off
rem Starts dedupscan. JAVA_HOME picks the JDK, and DEDUPSCAN_OPTS adds JVM options.
setlocal DisableDelayedExpansion
set "java=java.exe"
if defined JAVA_HOME set "java=%JAVA_HOME:"=%\bin\java.exe"
"%java%" "@%~dp0..\lib\jvm.options" %DEDUPSCAN_OPTS% -jar "%~dp0..\lib\dedupscan.jar" %*
exit /b %ERRORLEVEL%
