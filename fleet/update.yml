# Brings every device to one release and to its own settings. docs/fleet.md has the folder that it needs.
- name: Update repcam
  hosts: all
  become: true
  gather_facts: false
  serial: [1, 5]            # one device first; any failure stops the rest
  max_fail_percentage: 0
  vars:
    release: "{{ inventory_dir }}/repcam.tar.gz"
    checkout: /opt/repcam-source
    settings: /etc/repcam
    group: repcam
    mark: "{{ checkout }}/installed-{{ (lookup('pipe', 'cksum < ' ~ release | quote) | split)[0] }}"
  tasks:
    - name: See whether this release is installed
      ansible.builtin.stat:
        path: "{{ mark }}"
      register: installed

    - name: Install it
      when: not installed.stat.exists
      block:
        - name: Remove the last release's source
          ansible.builtin.file: {path: "{{ checkout }}", state: absent}
        - name: Make its folder
          ansible.builtin.file: {path: "{{ checkout }}", state: directory, mode: "0755"}
        - name: Unpack it
          ansible.builtin.unarchive: {src: "{{ release }}", dest: "{{ checkout }}"}
        - name: Run the installer
          # Ansible would give it a terminal, at which it asks a question and waits.
          ansible.builtin.shell: "{{ (checkout ~ '/firmware_config/install.sh') | quote }} < /dev/null"
        - name: Note that it is done
          ansible.builtin.file: {path: "{{ mark }}", state: touch, mode: "0644"}

    - name: Copy the device's config and bundles
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ settings }}/"
        group: "{{ group }}"
        mode: "0640"
        backup: true
      with_fileglob: "{{ inventory_dir }}/devices/{{ inventory_hostname }}/*"

    - name: Check them, while the service still runs on the old ones
      ansible.builtin.command: repcam check --config {{ settings }}/config.yaml
      changed_when: false

    - name: Reload, which ends no bout if nothing has changed
      ansible.builtin.command: systemctl reload repcam
      changed_when: false
